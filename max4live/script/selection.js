// Finds the clip that the user means. Live's detail_clip is the one that Clip View showed last,
// which need not be the selected one while this device is on show in its place.

var Selection = (function () {
    function application() {
        return LiveSet.at(LiveSet.find("live_app view"));
    }

    function isVisible(view) {
        return Number(application().call("is_view_visible", view)) === 1;
    }

    function viewed(property) {
        return LiveSet.child(LiveSet.find("live_set view"), property);
    }

    function inSession() {
        var slot = viewed("highlighted_clip_slot");
        return slot && LiveSet.child(slot, "clip");
    }

    function inArrangement() {
        var clip = viewed("detail_clip");
        if (clip && !LiveSet.reachable(clip)) {
            return clip;
        }
        return clip && Source.locate(clip).track === viewed("selected_track") ? clip : 0;
    }

    // Clip View is shown for one turn of the queue, so that it catches up with the selection.
    function peekAtClipView(use) {
        var restore = isVisible("Detail/DeviceChain") ? ["show_view", "Detail/DeviceChain"] : ["hide_view", "Detail"];
        application().call("show_view", "Detail/Clip");
        Panel.later(function () {
            var clip;
            try {
                clip = inArrangement();
            } finally {
                application().call(restore[0], restore[1]);
            }
            use(clip);
        });
    }

    // `use` gets 0 if none is selected.
    function withAnyClip(use) {
        if (LiveSet.list(LiveSet.find("live_app view"), "focused_document_view")[0] === "Session") {
            use(inSession());
        } else if (isVisible("Detail/Clip")) {
            use(inArrangement());
        } else {
            peekAtClipView(use);
        }
    }

    function withClip(action) {
        withAnyClip(function (clip) {
            if (!clip) {
                throw new DeviceError("No clip is selected. Click a MIDI clip, then press again.");
            }
            if (!LiveSet.reachable(clip)) {
                throw new DeviceError("Live keeps that clip from devices. If it is on a take lane, copy it to the main lane.");
            }
            action(clip);
        });
    }

    // A button's action, from a job on a source.
    function onSource(job, plan) {
        return function () {
            withClip(function (clip) {
                job(Source.read(clip), plan);
            });
        };
    }

    return { viewed: viewed, withAnyClip: withAnyClip, withClip: withClip, onSource: onSource };
})();

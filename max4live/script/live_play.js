// Steers the engine's live play, for its MIDI ports and for this track, and shows its state.

var LivePlay = (function () {
    var settings = { amount: 1, bypass: 0, harmony: "off", key: "auto" };
    var touched = false;
    var harmonySettings = {}; // those that this device has set
    var refused = false; // an older engine has no harmony
    var connected = false;
    var unconfirmed = {};
    var question = null;

    function show(arriving, text) {
        Panel.show("live_light", "set", arriving ? 1 : 0);
        Panel.show("live", "set", text);
    }

    function showTrack(track, touch) {
        if (track.late) {
            show(false, "The engine did not answer within " + track.delay + " ms, so the last note kept " +
                "its own velocity. If that goes on, raise Delay on the Setup tab.");
        } else {
            show(track.late === false, "This track's notes wait " + track.delay + " ms for the engine. " + touch + ".");
        }
    }

    function showPorts(status, touch) {
        var harmony = settings.harmony !== "off";
        if (status.midi === "open" && status.arriving) {
            show(true, "Notes are arriving. " + touch +
                (harmony && !status.bypass ? ", with " + Panel.title(settings.harmony) + " harmony." : "."));
        } else if (!harmony && status.midi !== "feedback") {
            show(false, "Turn on Touch this track, and play. \nHarmony goes through the engine's MIDI ports. " +
                "Choose one to see how to route them.");
        } else if (status.midi !== "open") {
            show(false, String(status.sentence));
        } else {
            show(false, [
                "No notes reach the engine's ports. To route them:",
                "1. MIDI settings: turn on Track for both ports.",
                "2. Keyboard track: from your keys only, to " + status.input + ".",
                "3. Instrument track: Monitor In, from " + status.output + "."
            ].join(" \n"));
        }
    }

    // Harmony needs the ports, so its routing is shown even while this track is styled.
    function report(status) {
        if (question === null) {
            Menus.follow("live", String(status.style));
        }
        var touch = status.bypass
            ? "Bypassed"
            : Panel.title(String(status.style)) + " at " + Math.round(status.amount * 100) + " %";
        var track = TrackTouch.state();
        if (track.on && settings.harmony === "off") {
            showTrack(track, touch);
        } else {
            showPorts(status, touch);
        }
        if (settings.harmony !== "off" && !refused) {
            change("key", Keys.ofPlaying(Source.scale(LiveSet.find("live_set"))));
        }
    }

    // A newer change replaces an unanswered one, so a repeat can never put back an old value.
    function send() {
        Link.forget(question);
        question = Link.ask("live/set", unconfirmed, function (status) {
            question = null;
            unconfirmed = {};
            report(status);
        }, function (failure) {
            question = null;
            if (failure.code === "unknown_style" && unconfirmed.style) {
                Panel.say(String(failure.sentence));
                delete unconfirmed.style;
                send();
            } else if (failure.code !== "silence" && (unconfirmed.harmony || unconfirmed.key)) {
                Panel.say(Request.explain(failure));
                refused = true;
                delete unconfirmed.harmony;
                delete unconfirmed.key;
                send();
            }
        });
    }

    function change(name, value) {
        if (name !== "style" && value === settings[name]) {
            return;
        }
        settings[name] = value;
        unconfirmed[name] = value;
        if (name === "harmony" || name === "key") {
            harmonySettings[name] = value;
        } else {
            touched = true;
        }
        if (connected) {
            send();
        }
    }

    // A device whose live controls were never moved leaves the engine as it finds it, so adding
    // one to a track cannot change the touch in the middle of a set.
    function found() {
        connected = true;
        unconfirmed = touched
            ? { style: settings.style, amount: settings.amount, bypass: settings.bypass }
            : {};
        unconfirmed.harmony = harmonySettings.harmony;
        unconfirmed.key = harmonySettings.key;
        refused = false;
        send();
    }

    function lost() {
        connected = false;
        Link.forget(question);
        question = null;
        show(false, "Live play needs the engine." + (TrackTouch.state().on ? " Notes pass as they are played." : ""));
    }

    return { change: change, report: report, found: found, lost: lost };
})();

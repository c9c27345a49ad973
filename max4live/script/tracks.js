// The track that the device is on, what a track plays, and the tracks of a result's voices.

var Tracks = (function () {
    function all() {
        return LiveSet.children(LiveSet.find("live_set"), "tracks");
    }

    function exists(track) {
        return all().indexOf(track) >= 0;
    }

    // The device may be inside racks, and can be dragged to another track at any time.
    function own() {
        var id = LiveSet.find("this_device");
        while (LiveSet.reachable(id) && LiveSet.at(id).type !== "Track") {
            id = LiveSet.child(id, "canonical_parent");
        }
        return LiveSet.reachable(id) ? id : 0;
    }

    // The reference says that a track's devices include its mixer, which has neither property.
    function playsDrums(trackOrChain) {
        return LiveSet.children(trackOrChain, "devices").some(function (device) {
            if (LiveSet.at(device).type === "MixerDevice") {
                return false;
            }
            return LiveSet.number(device, "can_have_drum_pads") ||
                (LiveSet.number(device, "can_have_chains") &&
                    LiveSet.children(device, "chains").some(playsDrums));
        });
    }

    function mustTakeClips(track) {
        if (!exists(track)) {
            throw new DeviceError("The track was deleted, so no clip was made.");
        }
        if (LiveSet.number(track, "is_frozen")) {
            throw new DeviceError("The track " + Panel.brief(LiveSet.name(track)) + " is frozen. Unfreeze it, then press again.");
        }
    }

    function addAfter(neighbour, name) {
        var before = all();
        LiveSet.at(LiveSet.find("live_set")).call("create_midi_track", before.indexOf(neighbour) + 1);
        var track = LiveSet.added(before, all());
        if (!track) {
            throw new DeviceError("Live cannot add a track. Delete some, or turn off One track for each voice.");
        }
        LiveSet.at(track).set("name", name);
        return track;
    }

    // They are found by name, so that later takes, even after a restart, have the same instruments.
    // Live renumbers a name such as "1-MIDI" when tracks move.
    function forVoices(source, voices) {
        var stem = LiveSet.name(source).replace(/^\d+[- ]/, "");
        var neighbour = source;
        var spare = all().filter(function (track) {
            return LiveSet.number(track, "has_midi_input");
        });
        return voices.map(function (voice) {
            var name = stem + " " + voice;
            var index = spare.map(LiveSet.name).indexOf(name);
            neighbour = index >= 0 ? spare.splice(index, 1)[0] : addAfter(neighbour, name);
            mustTakeClips(neighbour);
            return neighbour;
        });
    }

    function count() {
        return all().length;
    }

    return {
        exists: exists,
        own: own,
        playsDrums: playsDrums,
        mustTakeClips: mustTakeClips,
        forVoices: forVoices,
        count: count
    };
})();

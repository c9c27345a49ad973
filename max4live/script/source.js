// Reads a clip, and what the Set says about it. Never writes.

var Source = (function () {
    // The clip's track, and its slot or its time in the Arrangement. A take lane can lie between.
    function locate(clip) {
        var parent = LiveSet.child(clip, "canonical_parent");
        var type = LiveSet.at(parent).type;
        var track = type === "Track" ? parent : LiveSet.child(parent, "canonical_parent");
        if (type === "ClipSlot") {
            return { track: track, slot: parent };
        }
        return { track: track, slot: 0, start: LiveSet.number(clip, "start_time"), end: LiveSet.number(clip, "end_time") };
    }

    // Whether a clip is still on the track of its place.
    function exists(source) {
        var track = source.place.track;
        if (!source.clip || !Tracks.exists(track)) {
            return false;
        }
        if (source.place.slot) {
            var slots = LiveSet.children(track, "clip_slots");
            var index = Math.max(slots.indexOf(source.place.slot), 0);
            return slots.slice(index).concat(slots.slice(0, index)).some(function (slot) {
                return LiveSet.child(slot, "clip") === source.clip;
            });
        }
        return [track].concat(Lanes.of(track) || []).some(function (lane) {
            return LiveSet.children(lane, "arrangement_clips").indexOf(source.clip) >= 0;
        });
    }

    function scale(song) {
        if (!LiveSet.has(song, "scale_mode") || LiveSet.number(song, "scale_mode") !== 1) {
            return null;
        }
        return {
            root: LiveSet.number(song, "root_note"),
            intervals: LiveSet.list(song, "scale_intervals").map(Number)
        };
    }

    // Without a loop, loop_start and loop_end are the clip's own bounds.
    function markers(clip) {
        var looping = LiveSet.number(clip, "looping");
        return {
            loop_start: LiveSet.number(clip, "loop_start"),
            loop_end: LiveSet.number(clip, "loop_end"),
            start_marker: LiveSet.number(clip, looping ? "start_marker" : "loop_start"),
            end_marker: LiveSet.number(clip, looping ? "end_marker" : "loop_end"),
            looping: looping
        };
    }

    // Everything that a result needs, since the clip may be gone when the answer comes.
    function read(clip) {
        if (!LiveSet.number(clip, "is_midi_clip")) {
            throw new DeviceError("That is an audio clip. Select a MIDI clip, or convert this one to MIDI.");
        }
        if (LiveSet.number(clip, "is_recording") && !LiveSet.number(clip, "is_overdubbing")) {
            throw new DeviceError("That clip is still recording. Finish it, then press again.");
        }
        var song = LiveSet.find("live_set");
        var place = locate(clip);
        return {
            clip: clip,
            place: place,
            name: LiveSet.name(clip) || LiveSet.name(place.track),
            color: LiveSet.number(clip, "color"),
            numerator: LiveSet.number(clip, "signature_numerator"),
            denominator: LiveSet.number(clip, "signature_denominator"),
            markers: markers(clip),
            notes: LiveSet.readNotes(clip),
            drums: Tracks.playsDrums(place.track),
            tempo: LiveSet.number(song, "tempo"),
            scale: scale(song)
        };
    }

    // With any edits made since, or as it was if it has been deleted.
    function again(source) {
        return exists(source) ? read(source.clip) : source;
    }

    // What stands in for a source when there is none: an empty loop in the Set's metre.
    function blank(place) {
        var song = LiveSet.find("live_set");
        return {
            place: place,
            numerator: LiveSet.number(song, "signature_numerator"),
            denominator: LiveSet.number(song, "signature_denominator"),
            markers: { loop_start: 0, loop_end: 0, start_marker: 0, end_marker: 0, looping: 1 },
            tempo: LiveSet.number(song, "tempo"),
            scale: scale(song)
        };
    }

    // For a result that is longer than its source.
    function endingAt(source, end) {
        var longer = Object.create(source);
        longer.markers = JSON.parse(JSON.stringify(source.markers));
        longer.addedBeats = end - source.markers.loop_end;
        longer.markers.loop_end = end;
        longer.markers.end_marker = Math.max(source.markers.end_marker, end);
        return longer;
    }

    return {
        read: read,
        again: again,
        blank: blank,
        endingAt: endingAt,
        locate: locate,
        scale: scale,
        exists: exists,
        markers: markers
    };
})();

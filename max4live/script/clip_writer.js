// Makes a clip in an empty place and writes its notes. Each function returns a remark for the
// status line, or "", since Live does not say when it has ignored a call.

var ClipWriter = (function () {
    var MARKERS = ["loop_start", "loop_end", "start_marker", "end_marker"];

    function made(place, clip) {
        if (!clip) {
            throw new DeviceError("Live would not make a clip on that track. Stop any recording there, then press again.");
        }
        place.clip = clip;
    }

    function create(place) {
        if (place.slot) {
            LiveSet.at(place.slot).call("create_clip", 1);
            made(place, LiveSet.child(place.slot, "clip"));
        } else {
            var before = LiveSet.children(place.lane, "arrangement_clips");
            LiveSet.at(place.lane).call("create_midi_clip", place.start, place.end - place.start);
            made(place, LiveSet.added(before, LiveSet.children(place.lane, "arrangement_clips")));
        }
    }

    // Live ignores a start past its end, and the start marker while the loop is off. So the clip
    // loops, which also holds its length in the Arrangement, and its ends move out of the way first.
    function frame(clip, source) {
        var markers = source.markers;

        function mark(name) {
            LiveSet.at(clip).set(name, markers[name]);
        }

        LiveSet.at(clip).set("looping", 1);
        ["loop_end", "end_marker"].forEach(function (name) {
            if (markers[name] > LiveSet.number(clip, name)) {
                mark(name);
            }
        });
        MARKERS.forEach(mark);
        if (!markers.looping) {
            ["looping", "loop_start", "loop_end"].forEach(mark);
        }
        LiveSet.at(clip).set("signature_numerator", source.numerator);
        LiveSet.at(clip).set("signature_denominator", source.denominator);
        var now = Source.markers(clip);
        return Object.keys(now).every(function (name) {
            return Math.abs(now[name] - markers[name]) < 0.001;
        }) ? "" : " Check its loop and markers.";
    }

    function copyColourAndGroove(clip, source) {
        if (source.clip) {
            LiveSet.at(clip).set("color", source.color);
        }
        if (Source.exists(source) && LiveSet.number(source.clip, "has_groove")) {
            var groove = LiveSet.child(source.clip, "groove");
            LiveSet.at(clip).set("groove", "id " + groove);
        }
    }

    // No note stays selected, since Another take would then redo only its bar.
    function write(place, method, notes, count) {
        var landed = LiveSet.writeNotes(place.clip, method, notes, count);
        if (notes.length && !landed) {
            if (!place.slot) { // a device cannot delete a clip on a take lane
                throw new DeviceError("Live would not take the notes, so the new clip is empty.");
            }
            LiveSet.at(place.slot).call("delete_clip"); // ours, made a moment ago
            throw new DeviceError("Live would not take the notes, so no clip was made.");
        }
        LiveSet.at(place.clip).call("deselect_all_notes");
        return landed < notes.length ? " Live took only " + landed + " of " + notes.length + " notes." : "";
    }

    function build(place, source, notes) {
        create(place);
        copyColourAndGroove(place.clip, source);
        return frame(place.clip, source) + write(place, "add_new_notes", notes, function (inClip) {
            return inClip.length;
        });
    }

    // `edit` gets the copy's notes, and returns those that it has changed.
    function duplicate(place, from, edit) {
        LiveSet.at(from).call("duplicate_clip_to", "id " + place.slot);
        made(place, LiveSet.child(place.slot, "clip"));
        var changed = edit(LiveSet.readNotes(place.clip));
        var wanted = {};
        changed.forEach(function (note) {
            wanted[note.note_id] = note;
        });
        return write(place, "apply_note_modifications", changed, function (inClip) {
            return inClip.filter(function (note) {
                return wanted[note.note_id] && ["velocity", "start_time", "duration"].every(function (field) {
                    return Math.abs(note[field] - wanted[note.note_id][field]) < 0.001;
                });
            }).length;
        });
    }

    return { build: build, duplicate: duplicate };
})();

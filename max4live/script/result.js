// Puts a result beneath or beside its source. The place is chosen when the answer has come and
// filled in the same instant, so nothing that the user does meanwhile can be overwritten.

var Result = (function () {
    var history = []; // the first place of each result

    // For a result that may be longer than its source.
    function origin(source) {
        var place = Object.create(Source.exists(source) ? Source.locate(source.clip) : source.place);
        Tracks.mustTakeClips(place.track);
        if (source.addedBeats && place.end !== undefined) {
            place.end += source.addedBeats;
        }
        return place;
    }

    function finder(place) {
        return Lanes.suit(place) ? Lanes : Slots;
    }

    function describePlaces(places) {
        var first = places[0];
        var last = places[places.length - 1];
        var tracks = first.track === last.track
            ? "track " + Panel.brief(LiveSet.name(first.track))
            : places.length + " tracks";
        if (first.slot) {
            var scenes = first.scene === last.scene ? "scene " : "scenes " + (first.scene + 1) + " to ";
            return "in Session View: " + tracks + ", " + scenes + (last.scene + 1) + ".";
        }
        return first.lane === first.track
            ? "in the Arrangement, on " + tracks + "."
            : "on " + (places.length > 1 ? "take lanes" : "a take lane") + " of " + tracks + " (Show Take Lanes).";
    }

    // The first clip becomes the selection. Returns the places, and what to say.
    function present(places, name, names, remarks) {
        places.forEach(function (place, index) {
            LiveSet.at(place.clip).set("name", names[index]);
        });
        var first = places[0];
        var view = LiveSet.find("live_set view");
        history.push(first);
        if (first.slot) {
            LiveSet.at(view).set("highlighted_clip_slot", "id " + first.slot);
        } else if (Selection.viewed("selected_track") !== first.track) {
            LiveSet.at(view).set("selected_track", "id " + first.track);
        }
        LiveSet.at(view).set("detail_clip", "id " + first.clip);
        return {
            places: places,
            text: "Made " + Panel.brief(name) + " " + describePlaces(places) + (remarks.filter(Boolean)[0] || "")
        };
    }

    function fill(places, source, noteLists) {
        return places.map(function (place, index) {
            return ClipWriter.build(place, source, noteLists[index]);
        });
    }

    // A clip for each list of notes, one under the other.
    function clips(source, name, noteLists) {
        var place = origin(source);
        var places = finder(place).below(place, noteLists.length);
        var names = places.map(function (each, index) {
            return places.length > 1 ? name + " (" + (index + 1) + "/" + places.length + ")" : name;
        });
        return present(places, name, names, fill(places, source, noteLists));
    }

    // A clip for each voice, on a track of its own.
    function voices(source, name, voiceNames, noteLists) {
        var place = origin(source);
        var before = Tracks.count();
        var places = finder(place).beside(place, Tracks.forVoices(place.track, voiceNames));
        var remarks = fill(places, source, noteLists);
        remarks.push(Tracks.count() > before ? " Give the new tracks instruments." : "");
        return present(places, name, voiceNames.map(function (voice) {
            return name + " (" + voice + ")";
        }), remarks);
    }

    // A copy of the source whose notes `edit` changes, as for ClipWriter.duplicate.
    function copy(source, name, edit) {
        var gone = !Source.exists(source);
        var place = origin(source);
        var places = finder(place).below(place, 1);
        if (!gone && place.slot) {
            return present(places, name, [name], [ClipWriter.duplicate(places[0], place.slot, edit)]);
        }
        var notes = JSON.parse(JSON.stringify(source.notes));
        edit(notes);
        notes.forEach(function (note) {
            delete note.note_id;
        });
        return present(places, name, [name], [ClipWriter.build(places[0], source, notes) +
            " MPE and envelopes were not carried over" + (gone ? ": the source is gone." : " from the Arrangement.")]);
    }

    // The number of the newest result that is still in the Set, which Undo and Redo change.
    function newestInSet() {
        var number = history.length;
        while (number && !Source.exists({ clip: history[number - 1].clip, place: history[number - 1] })) {
            number -= 1;
        }
        return number;
    }

    return { clips: clips, voices: voices, copy: copy, newestInSet: newestInSet };
})();

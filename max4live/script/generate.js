// A new phrase, which needs no clip: the Set gives the metre, the tempo and perhaps the key.

var Generate = (function () {
    function takesTunes(track) {
        return Tracks.exists(track) && LiveSet.number(track, "has_midi_input") && !Tracks.playsDrums(track);
    }

    // A result goes below its place, so the slot above the highlighted one lets that one be filled.
    function selectedPlace() {
        var track = [Selection.viewed("selected_track"), Tracks.own()].filter(takesTunes)[0];
        if (!track) {
            throw new DeviceError("This track plays a Drum Rack, and a new phrase has pitched notes. " +
                "Use Generate on a track with a pitched instrument.");
        }
        var slots = LiveSet.children(track, "clip_slots");
        return { track: track, slot: slots[slots.indexOf(Selection.viewed("highlighted_clip_slot")) - 1] || 0 };
    }

    function generate(place) {
        var blank = Source.blank(place);
        var key = Keys.chosen(blank.scale);
        var passage = { start: 0, end: 0, notes: [] };
        var options = Music.describe(blank, passage, Jobs.inventing("generate"));
        var style = Panel.title(options.style);
        var take = Takes.begin(blank, style, function () {
            generate(takesTunes(place.track) ? place : selectedPlace());
        });

        function title(label) {
            return label + " phrase";
        }

        options.key = key.name;
        options.density = Jobs.density();
        Panel.say("Sending for a new " + style + " phrase...");
        Request.run(options, {}, function (result) {
            var frame = Source.endingAt(blank, Music.toBeats(result.length));
            passage.end = frame.markers.loop_end;
            var made = Arrangements.deliver(frame, title(style) + take.suffix, passage, Request.notesOf(result), result.names);
            take.arranged(made, title, key.name);
            Panel.say(made.text + " In " + key.name + key.origin + ".");
        }, take.failed);
    }

    function press() {
        generate(selectedPlace());
    }

    return { press: press };
})();

// The steps between two clips. Live names only one selected clip, so the button takes two presses.

var Morph = (function () {
    var start = null; // the first clip, while the second is awaited

    function hold(source) {
        start = source;
        Panel.label("morph", source ? "to this clip" : "Morph");
    }

    function forget() {
        hold(null);
    }

    // Every step is in hand before any is written, so a failure leaves no half of a row.
    function morph(source, target) {
        var passage = Jobs.pitched(source, "Morph");
        var goal = Jobs.pitched(target, "Morph");
        var options = Music.describe(source, passage, Jobs.inventing("morph"));
        var other = Music.describe(target, goal, {});
        var parts = { notes: Music.toEngine(passage), target: Music.toEngine(goal) };
        var count = Panel.settings.morph_steps + 1;
        var steps = [];
        var take = Takes.begin(source, "to " + target.clip, function () {
            morph(Source.again(source), Source.again(target));
        });

        function deliver(length) {
            var frame = length > options.length
                ? Source.endingAt(source, passage.start + Music.toBeats(length))
                : source;
            Panel.say(Result.clips(frame, source.name + " to " + target.name + take.suffix, steps).text);
        }

        function step() {
            options.amount = (steps.length + 1) / (count + 1);
            Panel.say("Sending for step " + (steps.length + 1) + " of " + count + "...");
            Request.run(options, parts, function (result) {
                if (steps.push(Music.withoutVoices(Music.merge(Request.notesOf(result), passage))) < count) {
                    step();
                } else {
                    deliver(result.length);
                }
            }, take.failed);
        }

        options.key = options.key === other.key ? options.key : undefined;
        options.target_metre = other.metre;
        options.target_length = other.length;
        options.target_pickup = other.pickup;
        step();
    }

    // A second clip that will not do leaves the first one waiting.
    function choose(clip) {
        var first = start;
        if (first && first.clip === clip) {
            forget();
            Panel.say("That is the clip that the morph starts from, so the morph is cancelled.");
            return;
        }
        var source = Source.read(clip);
        Music.describe(source, Jobs.pitched(source, "Morph"), {}); // refuses now what cannot be sent
        if (first) {
            forget();
            morph(Source.again(first), source);
        } else {
            hold(source);
            Panel.say("The morph starts from " + Panel.brief(source.name) +
                ". Select the clip that it leads to, and press again. To cancel, press on the same clip.");
        }
    }

    function press() {
        Selection.withClip(choose);
    }

    return { press: press, forget: forget };
})();

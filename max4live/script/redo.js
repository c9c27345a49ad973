// Another take: of the whole of the last job, or of some bars or voices of an arrangement.

var Redo = (function () {
    function remark(arrangement, bars, voices) {
        var kept = voices.map(function (voice) {
            return arrangement.names[voice];
        });
        return (bars ? " Redid bar" + (/\D/.test(bars) ? "s " : " ") + bars + "." : "") +
            (kept.length ? " Kept " + kept.join(" and ") + "." : "");
    }

    function redo(old, bars) {
        var voices = Arrangements.locked(old);
        var passage = Arrangements.passageNow(old);
        var options = Music.describe(old.source, passage, Jobs.arranging());
        var sent = Music.toEngine(passage);
        var label = Panel.title(options.style);
        var take = Takes.begin(old.source, label, old.again);
        var tracks = (old.clips ? old.names : []).map(function (name, voice) {
            return { voice: voice, name: name, program: -1 };
        });
        options.role = undefined;
        options.melody = old.clips ? "1" : undefined;
        options.key = old.key || options.key;
        options.seed = take.number - 1;
        options.bars = bars || undefined;
        options.lock = voices.map(function (voice) {
            return voice + 1;
        }).join() || undefined;
        Panel.sending(old.title(label));
        Request.run(options, { notes: sent, tracks: tracks }, function (result) {
            var notes = Request.notesOf(result);
            notes = bars ? Arrangements.splice(old, bars, sent, notes) : notes;
            var made = Arrangements.deliver(old.source, old.title(label) + take.suffix, old.passage, notes, result.names);
            take.arranged(made, old.title, old.key, bars);
            Panel.say(made.text + remark(old, bars, voices));
        }, take.failed);
    }

    // After some bars have been redone, the next press redoes those again.
    function choose(clip) {
        var selected = clip && Arrangements.holding(clip);
        var latest = Takes.latestArrangement();
        var old = selected || latest;
        var bars = (selected && Arrangements.selectedBars(selected, clip)) || (old && old === latest && old.bars);
        if (bars || (latest && Arrangements.locked(old).length)) {
            redo(old, bars);
        } else {
            Takes.repeat();
        }
    }

    function press() {
        Selection.withAnyClip(choose);
    }

    return { press: press };
})();

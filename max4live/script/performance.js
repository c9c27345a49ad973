// Touch and Perform: the same notes, as a player would play them. They are changed by id in a copy
// of the clip, which keeps their MPE and its envelopes.

var Performance = (function () {
    // A copy's notes have ids of their own. A note moved since the press is left as it is.
    function spot(note) {
        return note.pitch + " " + note.start_time;
    }

    function inOrder(notes) {
        return notes.slice().sort(function (a, b) {
            return a.pitch - b.pitch || a.start_time - b.start_time;
        });
    }

    // Live cuts a note that another moves onto. So a note stops short of the next of its pitch,
    // which may be a muted one, and is changed only after that one has made room.
    function editor(changes) {
        return function (notes) {
            var sorted = inOrder(notes);
            var old = JSON.parse(JSON.stringify(sorted));
            var changed = [];
            var waiting = [];
            sorted.forEach(function (note) {
                var change = changes[spot(note)] || {};
                Object.keys(change).forEach(function (field) {
                    note[field] = change[field];
                });
            });
            sorted.forEach(function (note, index) {
                var next = sorted[index + 1];
                var follows = next && next.pitch === note.pitch;
                if (follows && Music.endOf(note) > next.start_time &&
                        (Music.endOf(note) !== Music.endOf(old[index]) || spot(next) !== spot(old[index + 1]))) {
                    Music.endBefore(note, next.start_time);
                }
                if (JSON.stringify(note) !== JSON.stringify(old[index])) {
                    waiting.push(note);
                }
                while (waiting.length && !(follows && Music.endOf(note) > old[index + 1].start_time)) {
                    changed.push(waiting.pop());
                }
            });
            return changed;
        };
    }

    // Only what the engine has changed, since ticks and whole velocities are coarser than a clip.
    function changesOf(passage, sent, played) {
        var changes = {};
        passage.notes.forEach(function (note, index) {
            var before = sent[index];
            var after = played[index];
            var change = changes[spot(note)] = {};
            if (after.velocity !== before.velocity) {
                change.velocity = after.velocity;
            }
            if (after.start !== before.start || after.length !== before.length) {
                change.start_time = passage.start + Music.toBeats(after.start);
                change.duration = Music.toBeats(Math.max(after.length, 1));
            }
        });
        return changes;
    }

    // The clip's own track decides between the drummer and the pianist, wherever the device is.
    function play(source, options, label, playedNotes) {
        var passage = Music.whole(source);
        var sent = Music.toEngine(passage);
        options.style = Menus.style(source.drums ? "drums" : "dynamics");
        options.amount = Panel.settings.dynamics_amount / 100;
        Panel.sending(source.name);
        Request.run(Music.describe(source, passage, options), { notes: sent }, function (result) {
            var name = source.name + " - " + Panel.title(options.style) + " " + label;
            var changes = changesOf(passage, sent, playedNotes(result, sent));
            Panel.say(Result.copy(source, name, editor(changes)).text);
        }, function (text) {
            Panel.say(source.drums && !Menus.hasDrums() ? "The engine has no drum styles. " + Engine.UPDATE : text);
        });
    }

    function touch(source) {
        play(source, { job: "dynamics" }, "touch", function (result, sent) {
            return sent.map(function (note, index) {
                return { start: note.start, length: note.length, velocity: result.values[index] };
            });
        });
    }

    // A device cannot write the pedal into a clip, so it comes as longer notes.
    function perform(source) {
        var swing = SWINGS[Panel.settings.swing];
        var options = { job: "perform", pedal_as_lengths: 1, swing: swing === null ? undefined : swing / 100 };
        play(source, options, "performance", Request.notesOf);
    }

    return { touch: Selection.onSource(touch), perform: Selection.onSource(perform) };
})();

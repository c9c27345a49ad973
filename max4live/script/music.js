// Between Live's notes, in beats from 1.1.1, and the engine's, in ticks from where the music starts.

var Music = (function () {
    var OVERHANG_BEATS = 0.125; // a note let go a little late is not part of what follows
    var GAP_BEATS = 0.00001;

    function toTicks(beats) {
        return Math.round(beats * PROTOCOL.ticksPerBeat);
    }

    function toBeats(ticks) {
        return ticks / PROTOCOL.ticksPerBeat;
    }

    function endOf(note) {
        return note.start_time + note.duration;
    }

    // Thirds of a beat do not add up exactly, so notes that touch could overlap.
    function endBefore(note, time) {
        note.duration = Math.max(time - note.start_time - GAP_BEATS, GAP_BEATS);
    }

    function barTicks(source) {
        return toTicks(source.numerator * 4 / source.denominator);
    }

    function velocityOf(note) {
        return Math.min(Math.max(Math.round(note.velocity), 1), 127);
    }

    function unmuted(source) {
        var notes = source.notes.filter(function (note) {
            return !note.mute;
        });
        if (!notes.length) {
            throw new DeviceError(source.notes.length
                ? "Every note in that clip is muted. Activate some, then press again."
                : "That clip is empty. Select one that has notes.");
        }
        return notes;
    }

    // What plays: from the start marker, which can be a pickup before the loop, to the end.
    function played(source) {
        var start = Math.min(source.markers.start_marker, source.markers.loop_start);
        var end = source.markers.loop_end;
        var notes = unmuted(source).filter(function (note) {
            return note.start_time < end &&
                (note.start_time >= start || endOf(note) > start + OVERHANG_BEATS);
        });
        if (!notes.length) {
            throw new DeviceError("That clip has no notes between its markers. Move them, then press again.");
        }
        return { start: start, end: end, notes: notes };
    }

    // Notes outside the markers too, so that the touch holds when the user moves the loop.
    function whole(source) {
        var passage = { start: source.markers.loop_start, end: source.markers.loop_end };
        passage.notes = unmuted(source);
        passage.notes.forEach(function (note) {
            passage.start = Math.min(passage.start, note.start_time);
            passage.end = Math.max(passage.end, endOf(note));
        });
        return passage;
    }

    // Adds what the engine must know of a passage to a request's options.
    function describe(source, passage, options) {
        if (passage.notes.length > PROTOCOL.maxNotes || passage.end - passage.start > PROTOCOL.maxBeats) {
            throw new DeviceError("That clip is past the limit of " + PROTOCOL.maxNotes + " notes or " +
                PROTOCOL.maxBeats + " beats. Split it.");
        }
        var bar = barTicks(source);
        options.tempo = source.tempo;
        options.metre = source.numerator + "/" + source.denominator;
        options.key = Keys.ofNotes(source.scale, passage.notes);
        options.loop = source.markers.looping;
        options.drums = source.drums ? 1 : 0;
        options.length = toTicks(passage.end - passage.start);
        options.pickup = (bar - toTicks(passage.start) % bar) % bar;
        return options;
    }

    function toEngine(passage) {
        return passage.notes.map(function (note) {
            var start = toTicks(Math.max(note.start_time - passage.start, 0));
            var end = toTicks(Math.min(endOf(note), passage.end) - passage.start);
            return {
                pitch: note.pitch,
                start: start,
                length: Math.max(end - start, 1),
                velocity: velocityOf(note),
                voice: note.voice || 0
            };
        });
    }

    // A clip holds one note of a pitch at a time, and Live silently cuts or drops the others.
    // Voices that strike together share a note; a later one strikes again and holds for both.
    function resolveUnisons(notes) {
        var resolved = [];
        notes.slice().sort(function (a, b) {
            return a.pitch - b.pitch || a.start - b.start;
        }).forEach(function (note) {
            var last = resolved[resolved.length - 1];
            var end = note.start + Math.max(note.length, 1);
            var overlaps = last && last.pitch === note.pitch && last.end > note.start;
            var part = { voice: note.voice, duration: toBeats(end - note.start) };
            if (overlaps) {
                end = Math.max(end, last.end);
            }
            if (overlaps && last.start === note.start) {
                last.end = end;
                last.voices.push(part);
                last.velocity = Math.max(last.velocity, note.velocity);
                return;
            }
            if (overlaps) {
                last.end = note.start;
            }
            resolved.push({ pitch: note.pitch, start: note.start, end: end, velocity: note.velocity, voices: [part] });
        });
        return resolved;
    }

    // Live's notes, each with the `voices` that strike it.
    function merge(notes, passage) {
        var resolved = resolveUnisons(notes);
        return resolved.map(function (note, index) {
            var next = resolved[index + 1];
            var merged = {
                pitch: note.pitch,
                start_time: passage.start + toBeats(note.start),
                duration: toBeats(note.end - note.start),
                velocity: note.velocity,
                voices: note.voices
            };
            if (next && next.pitch === note.pitch && next.start === note.end) {
                endBefore(merged, passage.start + toBeats(next.start));
            }
            return merged;
        });
    }

    function withoutVoices(notes) {
        return notes.map(function (note) {
            return { pitch: note.pitch, start_time: note.start_time, duration: note.duration, velocity: note.velocity };
        });
    }

    return {
        toTicks: toTicks,
        toBeats: toBeats,
        endOf: endOf,
        endBefore: endBefore,
        barTicks: barTicks,
        played: played,
        whole: whole,
        describe: describe,
        toEngine: toEngine,
        merge: merge,
        withoutVoices: withoutVoices
    };
})();

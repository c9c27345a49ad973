// Delivers a result's voices and remembers them, since a clip's notes have none. With that, a later
// take can keep some voices, or redo only some bars.

var Arrangements = (function () {
    var REMEMBERED = 64;
    var LOCKS = ["lock_alto", "lock_tenor", "lock_bass"];

    var remembered = [];
    var labels = ["Soprano", "Alto", "Tenor", "Bass"]; // the voices that the locks now name

    // The voice that each lock holds, or 0, the tune, for none.
    function lockable(names) {
        return [names.length > 1 ? 1 : 0, names.length > 3 ? 2 : 0, names.length > 2 ? names.length - 1 : 0];
    }

    function locked(arrangement) {
        return lockable(arrangement.names).filter(function (voice, index) {
            return voice && Panel.settings[LOCKS[index]];
        });
    }

    function labelLocks(names) {
        labels = names;
        lockable(names).forEach(function (voice, index) {
            Panel.label(LOCKS[index], voice ? names[voice].slice(0, 13) : "-");
        });
    }

    function ofVoice(notes, voice) {
        return notes.filter(function (note) {
            return note.voice === voice;
        });
    }

    // One clip, or one for each voice that has notes.
    function deliver(source, name, passage, notes, voiceNames) {
        var parts = [notes];
        voiceNames = voiceNames.slice();
        notes.forEach(function (note) { // a style with fewer parts may have redone some bars
            while (voiceNames.length && voiceNames.length <= note.voice) {
                voiceNames.push("Part " + (voiceNames.length + 1));
            }
        });
        var names = voiceNames.filter(function (each, voice) {
            return ofVoice(notes, voice).length;
        });
        var separate = Panel.settings.separate_tracks && names.length > 1;
        if (separate) {
            parts = voiceNames.map(function (each, voice) {
                return ofVoice(notes, voice);
            }).filter(function (part) {
                return part.length;
            });
        }
        var written = parts.map(function (part) {
            return Music.merge(part, passage);
        });
        var noteLists = written.map(Music.withoutVoices);
        var made = separate ? Result.voices(source, name, names, noteLists) : Result.clips(source, name, noteLists);
        return {
            source: source,
            passage: passage,
            names: voiceNames,
            text: made.text,
            clips: made.places.map(function (place, index) {
                return { clip: place.clip, place: place, written: written[index] };
            })
        };
    }

    function remember(arrangement) {
        remembered = remembered.slice(1 - REMEMBERED).concat(arrangement);
        labelLocks(arrangement.names);
    }

    // One that was made before the Set was opened is known by its name. The engine finds its voices.
    function recognise(clip) {
        var name = /^(.* - )?(\S+)( phrase)?(?: (\d+))?$/.exec(LiveSet.name(clip));
        if (!name || !name[1] === !name[3] || !Menus.lists("transfer", name[2].toLowerCase()) ||
                !LiveSet.number(clip, "is_midi_clip") || !LiveSet.selectedNotes(clip).length) {
            return null;
        }
        var source = Source.read(clip);
        Takes.countFrom(source, Panel.title(Menus.style("transfer")), Number(name[4] || 1));
        return {
            source: source,
            passage: Music.played(source),
            names: labels,
            title: function (label) {
                return (name[1] || "") + label + (name[3] || "");
            }
        };
    }

    function holding(clip) {
        return remembered.filter(function (arrangement) {
            return arrangement.clips.some(function (each) {
                return each.clip === clip;
            });
        })[0] || (LiveSet.reachable(clip) && recognise(clip));
    }

    // A note that the user has added or moved joins the voice that was nearest at that time.
    function nearestVoice(note, written) {
        var best = { distance: Infinity };
        written.forEach(function (other) {
            var apart = Math.max(other.start_time - note.start_time, note.start_time - Music.endOf(other) + 0.01, 0);
            var distance = 128 * apart + Math.abs(other.pitch - note.pitch);
            if (distance < best.distance) {
                best = { distance: distance, voice: other.voices[0].voice };
            }
        });
        return best.voice;
    }

    // The notes as they are now, edits included, and with unisons parted again.
    function notesOf(each) {
        var bySpot = {};
        var notes = [];

        function spot(note) {
            return note.pitch + " " + Music.toTicks(note.start_time);
        }

        each.written.forEach(function (note) {
            bySpot[spot(note)] = note;
        });
        (Source.exists(each) ? LiveSet.readNotes(each.clip) : each.written).forEach(function (note) {
            var ours = bySpot[spot(note)];
            var sameLength = ours && Music.toTicks(ours.duration) === Music.toTicks(note.duration);
            (ours ? ours.voices : [{ voice: nearestVoice(note, each.written) }]).forEach(function (part) {
                notes.push({
                    pitch: note.pitch,
                    start_time: note.start_time,
                    duration: sameLength ? part.duration : note.duration,
                    velocity: note.velocity,
                    mute: note.mute,
                    voice: part.voice
                });
            });
        });
        return notes;
    }

    function passageNow(arrangement) {
        if (!arrangement.clips) {
            return arrangement.passage;
        }
        var source = Object.create(arrangement.source);
        source.notes = Array.prototype.concat.apply([], arrangement.clips.map(notesOf));
        return Music.played(source);
    }

    // A pickup goes with bar 1.
    function barAt(arrangement, beats) {
        var bar = Music.barTicks(arrangement.source);
        var firstLine = Math.ceil(Music.toTicks(arrangement.passage.start) / bar) * bar;
        return Math.max(Math.floor((Music.toTicks(beats) - firstLine) / bar) + 1, 1);
    }

    // The engine's notes in `bars`, and the clip's own elsewhere. The engine gives each voice one
    // note at a time, which an edited clip need not have.
    function splice(arrangement, bars, sent, answer) {
        var voices = {};

        function redone(note) {
            var number = barAt(arrangement, arrangement.passage.start + Music.toBeats(note.start));
            return bars.split(",").some(function (run) {
                var ends = run.split("-").map(Number);
                return number >= ends[0] && number <= ends[ends.length - 1];
            });
        }

        answer.forEach(function (note) {
            voices[note.pitch + " " + note.start] = note.voice;
        });
        return answer.filter(redone).concat(sent.filter(function (note) {
            return !redone(note);
        }).map(function (note) {
            var kept = Object.create(note);
            if (!arrangement.clips) { // only the engine knows its voices
                var found = voices[note.pitch + " " + note.start];
                kept.voice = found === undefined ? 1 : found;
            }
            return kept;
        }));
    }

    // Such as "2,5-6", or "" if no note is selected.
    function selectedBars(arrangement, clip) {
        var runs = [];
        LiveSet.selectedNotes(clip).filter(function (note) {
            return note.start_time < arrangement.passage.end;
        }).map(function (note) {
            return barAt(arrangement, note.start_time);
        }).sort(function (a, b) {
            return a - b;
        }).forEach(function (number) {
            var last = runs[runs.length - 1];
            if (last && number <= last.to + 1) {
                last.to = number;
            } else {
                runs.push({ from: number, to: number });
            }
        });
        return runs.map(function (run) {
            return run.from + (run.to > run.from ? "-" + run.to : "");
        }).join();
    }

    return {
        deliver: deliver,
        remember: remember,
        holding: holding,
        locked: locked,
        passageNow: passageNow,
        splice: splice,
        selectedBars: selectedBars
    };
})();

// The key of a request, from the Set's scale or the Key menu. The engine knows the church modes.

var Keys = (function () {
    var SCALE_FIT = 0.8; // leaves room for leading notes and passing notes
    var MODES = {
        "0,2,4,5,7,9,11": "major",
        "0,2,3,5,7,9,10": "dorian",
        "0,1,3,5,7,8,10": "phrygian",
        "0,2,4,6,7,9,11": "lydian",
        "0,2,4,5,7,9,10": "mixolydian",
        "0,2,3,5,7,8,10": "minor",
        "0,1,3,5,6,8,10": "locrian"
    };

    function holds(scale, interval) {
        return scale.intervals.indexOf(interval) >= 0;
    }

    function modeOf(scale) {
        return MODES[scale.intervals.join()];
    }

    // Any other scale counts as major or minor by its third.
    function nameOf(scale) {
        return TONICS[scale.root] + " " + (modeOf(scale) || (holds(scale, 3) && !holds(scale, 4) ? "minor" : "major"));
    }

    function suggestsKey(scale) {
        return modeOf(scale) || (holds(scale, 7) && holds(scale, 3) !== holds(scale, 4));
    }

    function startsOrEndsOnA(notes) {
        return [1, -1].some(function (direction) {
            return notes.slice().sort(function (a, b) {
                return direction * (a.start_time - b.start_time) || a.pitch - b.pitch;
            })[0].pitch % 12 === TONICS.indexOf("A");
        });
    }

    // A scale counts only if the notes keep to it. Live 12 starts a Set in C major whatever the
    // user goes on to play, so that one gives way at any sign of a neighbouring key.
    function ofNotes(scale, notes) {
        if (!scale || !notes.length || !suggestsKey(scale)) {
            return undefined;
        }
        var inside = notes.filter(function (note) {
            return holds(scale, (note.pitch + 12 - scale.root) % 12);
        });
        var fits = nameOf(scale) === "C major"
            ? inside.length === notes.length && !startsOrEndsOnA(notes)
            : inside.length >= SCALE_FIT * notes.length;
        return fits ? nameOf(scale) : undefined;
    }

    // For a new phrase: the key's name, and the words that say where it came from.
    function chosen(scale) {
        if (Panel.settings.key) {
            return { name: KEYS[Panel.settings.key - 1], origin: "" };
        }
        if (!scale) {
            return { name: KEYS[0], origin: ", since the Set has no scale on" };
        }
        return { name: nameOf(scale), origin: (modeOf(scale) ? ", from" : ", the nearest to") + " the Set's scale" };
    }

    // For notes that are yet to be played. C major may be no more than Live's default.
    function ofPlaying(scale) {
        return scale && suggestsKey(scale) && nameOf(scale) !== "C major" ? nameOf(scale) : "auto";
    }

    return { ofPlaying: ofPlaying, ofNotes: ofNotes, chosen: chosen };
})();

// The Live Set, by object id, with the LiveAPI's quirks kept in. Id 0 is no object.
// Live prints an error for the id of a deleted object, so one that was kept from an earlier moment
// is first looked for among its parent's children: see Tracks.exists and Source.exists.

var LiveSet = (function () {
    var BATCH_NOTES = 100; // as text, well inside the 32,767 characters of a Max symbol
    var FAR_BEATS = 1 << 20;

    // One LiveAPI object serves for everything: Max never frees them, and each slows Live a little.
    var cursor = null;

    function toId(value) {
        return Number(String(value).replace("id ", "")) || 0;
    }

    function find(path) {
        if (cursor) {
            cursor.path = path;
        } else {
            cursor = new LiveAPI(path);
        }
        return toId(cursor.id);
    }

    // Older versions of Live name a clip on a take lane, but give it no path.
    function reachable(id) {
        if (!id) {
            return false;
        }
        cursor.id = id;
        return toId(cursor.id) === id && Boolean(cursor.unquotedpath);
    }

    function at(id) {
        if (!reachable(id)) {
            throw new DeviceError("The Set changed while the device was working. Press again.");
        }
        return cursor;
    }

    function list(id, property) {
        return [].concat(at(id).get(property));
    }

    function number(id, property) {
        return Number(list(id, property)[0]);
    }

    function name(id) {
        return list(id, "name").join(" ");
    }

    // Children come as ["id", 3, "id", 7].
    function children(id, property) {
        var atoms = list(id, property);
        return atoms.filter(function (atom, index) {
            return atoms[index - 1] === "id" && toId(atom);
        }).map(toId);
    }

    function child(id, property) {
        return children(id, property)[0] || 0;
    }

    // What a call has made, from its parent's children before and after.
    function added(before, after) {
        return after.filter(function (id) {
            return before.indexOf(id) < 0;
        })[0] || 0;
    }

    // Asking for a property that this version of Live lacks prints an error.
    function has(id, property) {
        return String(at(id).info).indexOf(property) >= 0;
    }

    function parseNotes(text) {
        try {
            return JSON.parse(text).notes;
        } catch (fault) {
            return undefined;
        }
    }

    function notesBetween(clip, start, span) {
        var notes = parseNotes(at(clip).call("get_notes_extended", 0, 128, start, span));
        if (!notes && span < 1) {
            throw new DeviceError("Live did not hand over the clip's notes. The device needs Live 11.1 or later.");
        }
        var half = span / 2;
        return notes || notesBetween(clip, start, half).concat(notesBetween(clip, start + half, half));
    }

    // No limit on the answer's size is documented. If there is one, halve the range until it fits.
    function readNotes(clip) {
        return parseNotes(at(clip).call("get_all_notes_extended")) ||
            notesBetween(clip, -FAR_BEATS, 2 * FAR_BEATS);
    }

    function selectedNotes(clip) {
        return parseNotes(at(clip).call("get_selected_notes_extended")) || [];
    }

    // A failed call is silent, so `count` says how many of the notes read back are as wanted.
    // The older JavaScript engine takes notes as JSON text; the newer is known to take an object.
    function writeNotes(clip, method, notes, count) {
        var landed = 0;
        [JSON.stringify, Object].some(function (encode) {
            for (var first = 0; first < notes.length; first += BATCH_NOTES) {
                at(clip).call(method, encode({ notes: notes.slice(first, first + BATCH_NOTES) }));
            }
            landed = count(readNotes(clip));
            return landed > 0 || notes.length === 0;
        });
        return landed;
    }

    return {
        find: find,
        reachable: reachable,
        at: at,
        list: list,
        number: number,
        name: name,
        children: children,
        child: child,
        added: added,
        has: has,
        readNotes: readNotes,
        selectedNotes: selectedNotes,
        writeNotes: writeNotes
    };
})();

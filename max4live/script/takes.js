// Numbers the takes, gives them their seeds, and knows what the last one was.

var Takes = (function () {
    var SEEDS = 1 << 24; // exact even as float32

    var counts = {};
    var last = null;
    var arrangement = null;
    var seed = null;

    // Takes of one source and label are numbered together, and a failed one gives its number back.
    function begin(source, label, again) {
        var series = source.clip + " " + label;
        var number = counts[series] = (counts[series] || 0) + 1;
        var before = arrangement;
        last = again;
        arrangement = null;
        return {
            number: number,
            suffix: number > 1 ? " " + number : "",
            // `title` names a take of it from the style's label.
            arranged: function (made, title, key, bars) {
                made.again = again;
                made.title = title;
                made.key = key;
                made.bars = bars;
                Arrangements.remember(made);
                arrangement = made;
            },
            failed: function (text) {
                if (counts[series] === number) {
                    counts[series] -= 1;
                }
                if (before && before.again === last) {
                    arrangement = before;
                }
                Panel.say(text);
            }
        };
    }

    function countFrom(source, label, number) {
        var series = source.clip + " " + label;
        counts[series] = Math.max(counts[series] || 0, number);
    }

    // New tunes must not come round again when a Set is reopened. Storing a seed would put a step
    // in Live's history, and be copied with the track, so each load starts somewhere else.
    function newSeed() {
        seed = (seed === null ? Link.draw(SEEDS) + Date.now() : seed + 1) % SEEDS;
        return seed;
    }

    function repeat() {
        if (!last) {
            throw new DeviceError("There is no take yet. Select a clip and press to " +
                Panel.title(Menus.style("transfer")) + " first.");
        }
        last();
    }

    // If the last take was one.
    function latestArrangement() {
        return arrangement;
    }

    return {
        begin: begin,
        countFrom: countFrom,
        newSeed: newSeed,
        repeat: repeat,
        latestArrangement: latestArrangement
    };
})();

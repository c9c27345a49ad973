// Shows the controls of one tab, and hides those of the others.

var Tabs = (function () {
    var TITLES = Object.keys(PAGES);

    var current = TITLES[0];

    function tell(page, verb) {
        PAGES[page].forEach(function (box) {
            Panel.send("window", ["script", verb, box]);
        });
    }

    function open(index) {
        if (TITLES[index] !== current) {
            tell(current, "hide");
            current = TITLES[index];
            tell(current, "show");
        }
    }

    function shows(box) {
        return PAGES[current].indexOf(box) >= 0;
    }

    return { open: open, shows: shows };
})();

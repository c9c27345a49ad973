// Finds empty Session View slots: below a place, or else from the top, or else in new scenes.

var Slots = (function () {
    // A slot that blinks is about to record.
    function isFree(slot) {
        return LiveSet.number(slot, "has_clip") === 0 && !LiveSet.number(slot, "is_triggered");
    }

    function of(track) {
        return LiveSet.children(track, "clip_slots");
    }

    function firstFreeScene(place, tracks, count) {
        var columns = tracks.map(of);
        var scenes = columns[0].length;
        var below = of(place.track).indexOf(place.slot) + 1;

        function fits(first) {
            return first + count <= scenes && columns.every(function (slots) {
                return slots.slice(first, first + count).every(isFree);
            });
        }

        for (var step = 0; step < scenes; step++) {
            if (fits((below + step) % scenes)) {
                return (below + step) % scenes;
            }
        }
        return -1;
    }

    function addScene(track) {
        var before = of(track).length;
        LiveSet.at(LiveSet.find("live_set")).call("create_scene", -1);
        return of(track).length > before;
    }

    // The first of `count` scenes in a row that are empty on all of `tracks`.
    function freeScene(place, tracks, count) {
        var first = firstFreeScene(place, tracks, count);
        for (var added = 0; first < 0 && added < count && addScene(place.track); added++) {
            first = firstFreeScene(place, tracks, count);
        }
        if (first < 0) {
            throw new DeviceError("The track is full and Live cannot add a scene. Empty " +
                (count > 1 ? count + " slots in a row" : "a slot") + ", then press again.");
        }
        return first;
    }

    function placeAt(track, scene) {
        return { track: track, slot: of(track)[scene], scene: scene };
    }

    function below(place, count) {
        var first = freeScene(place, [place.track], count);
        var places = [];
        while (places.length < count) {
            places.push(placeAt(place.track, first + places.length));
        }
        return places;
    }

    // The scene is empty on the source's track too, so that launching it plays the voices alone.
    function beside(place, tracks) {
        var scene = freeScene(place, tracks.concat(place.track), 1);
        return tracks.map(function (track) {
            return placeAt(track, scene);
        });
    }

    return { below: below, beside: beside };
})();

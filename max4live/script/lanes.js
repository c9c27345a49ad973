// Finds room in the Arrangement, at the time of a source. A new clip would cut whatever it covered.

var Lanes = (function () {
    var NAME = "Stylebridge";
    var SLACK_BEATS = 0.000001;

    // Live 12.2 brought take lanes to devices, and with them new Arrangement clips.
    function of(track) {
        return LiveSet.has(track, "take_lanes") ? LiveSet.children(track, "take_lanes") : null;
    }

    function suit(place) {
        return place.end !== undefined && of(place.track) !== null;
    }

    function isFree(lane, place) {
        return LiveSet.children(lane, "arrangement_clips").every(function (clip) {
            return LiveSet.number(clip, "end_time") <= place.start + SLACK_BEATS ||
                LiveSet.number(clip, "start_time") >= place.end - SLACK_BEATS;
        });
    }

    function add(track) {
        var before = of(track);
        LiveSet.at(track).call("create_take_lane");
        var lane = LiveSet.added(before, of(track));
        if (!lane) {
            throw new DeviceError("Live would not add a take lane. Stop any recording there, then press again.");
        }
        LiveSet.at(lane).set("name", NAME);
        return lane;
    }

    // Only the lanes that we made are used again: the others hold the user's own takes.
    function freeLanes(track, place, count) {
        var lanes = of(track).filter(function (lane) {
            return LiveSet.name(lane) === NAME && isFree(lane, place);
        }).slice(0, count);
        while (lanes.length < count) {
            lanes.push(add(track));
        }
        return lanes;
    }

    function placeOn(track, lane, place) {
        return { track: track, slot: 0, lane: lane, start: place.start, end: place.end };
    }

    function below(place, count) {
        return freeLanes(place.track, place, count).map(function (lane) {
            return placeOn(place.track, lane, place);
        });
    }

    // On the main lanes, where they are heard, if all of those have room.
    function beside(place, tracks) {
        var main = tracks.every(function (track) {
            return isFree(track, place);
        });
        return tracks.map(function (track) {
            return placeOn(track, main ? track : freeLanes(track, place, 1)[0], place);
        });
    }

    return { of: of, suit: suit, below: below, beside: beside };
})();

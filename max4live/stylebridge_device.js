// Built by `python -m stylebridge.max4live.build` from max4live/script. Edit there.

var PROTOCOL = {
 "version": 1,
 "defaultPort": 16850,
 "ticksPerBeat": 960,
 "maxNotes": 100000,
 "maxBeats": 16384,
 "chunkRows": 48,
 "window": 16,
 "shareParts": 1000,
 "jobs": [
  "transfer",
  "dynamics",
  "live"
 ],
 "roles": [
  "auto",
  "melody",
  "chords",
  "bass"
 ],
 "noteColumns": [
  "pitch",
  "start",
  "length",
  "velocity",
  "voice"
 ],
 "requests": {
  "hello": {
   "address": "/stylebridge/hello",
   "reply": "hello",
   "fields": [],
   "options": []
  },
  "status": {
   "address": "/stylebridge/status",
   "reply": "status",
   "fields": [],
   "options": []
  },
  "styles": {
   "address": "/stylebridge/styles",
   "reply": "styles",
   "fields": [
    "job"
   ],
   "options": []
  },
  "open": {
   "address": "/stylebridge/open",
   "reply": "opened",
   "fields": [
    "job",
    "style",
    "chunks"
   ],
   "options": [
    "amount",
    "seed",
    "role",
    "model",
    "temperature",
    "tempo",
    "metre",
    "key",
    "loop",
    "drums",
    "protocol",
    "length",
    "pickup",
    "target_metre",
    "target_length",
    "target_pickup"
   ]
  },
  "notes": {
   "address": "/stylebridge/notes",
   "reply": "ack",
   "fields": [
    "ticket",
    "index"
   ],
   "options": []
  },
  "target": {
   "address": "/stylebridge/target",
   "reply": "ack",
   "fields": [
    "ticket",
    "index"
   ],
   "options": []
  },
  "run": {
   "address": "/stylebridge/run",
   "reply": "result",
   "fields": [
    "ticket"
   ],
   "options": [
    "fetch"
   ]
  },
  "fetch": {
   "address": "/stylebridge/fetch",
   "reply": "chunk",
   "fields": [
    "ticket",
    "index"
   ],
   "options": []
  },
  "close": {
   "address": "/stylebridge/close",
   "reply": "closed",
   "fields": [
    "ticket"
   ],
   "options": []
  },
  "live/set": {
   "address": "/stylebridge/live/set",
   "reply": "status",
   "fields": [],
   "options": [
    "style",
    "amount",
    "bypass",
    "cc_style",
    "cc_bank",
    "cc_amount",
    "cc_bypass",
    "cc_panic"
   ]
  }
 },
 "replies": {
  "/stylebridge/reply/hello": {
   "name": "hello",
   "fields": [
    "id",
    "protocol",
    "instance",
    "release"
   ]
  },
  "/stylebridge/reply/status": {
   "name": "status",
   "fields": [
    "id",
    "instance",
    "requests",
    "midi",
    "arriving",
    "notes",
    "style",
    "amount",
    "bypass",
    "input",
    "output",
    "sentence"
   ]
  },
  "/stylebridge/reply/styles": {
   "name": "styles",
   "fields": [
    "id",
    "job"
   ]
  },
  "/stylebridge/reply/opened": {
   "name": "opened",
   "fields": [
    "id",
    "ticket"
   ]
  },
  "/stylebridge/reply/ack": {
   "name": "ack",
   "fields": [
    "id",
    "ticket",
    "index"
   ]
  },
  "/stylebridge/reply/working": {
   "name": "working",
   "fields": [
    "id",
    "ticket"
   ]
  },
  "/stylebridge/reply/result": {
   "name": "result",
   "fields": [
    "id",
    "ticket",
    "chunks",
    "notes",
    "length"
   ]
  },
  "/stylebridge/reply/chunk": {
   "name": "chunk",
   "fields": [
    "id",
    "ticket",
    "index"
   ]
  },
  "/stylebridge/reply/closed": {
   "name": "closed",
   "fields": [
    "id",
    "ticket"
   ]
  },
  "/stylebridge/reply/error": {
   "name": "error",
   "fields": [
    "id",
    "code",
    "sentence"
   ]
  }
 }
};

var FIRST_STYLES = {
 "transfer": [
  "bach",
  "folk",
  "pop",
  "ragtime"
 ],
 "dynamics": [
  "jazz",
  "classical",
  "pop"
 ],
 "live": [
  "jazz",
  "classical",
  "pop"
 ],
 "drums": [
  "drums",
  "drums-funk",
  "drums-jazz",
  "drums-rock"
 ]
};

var NAMED = "named";

var TONICS = [
 "C",
 "C#",
 "D",
 "Eb",
 "E",
 "F",
 "F#",
 "G",
 "Ab",
 "A",
 "Bb",
 "B"
];

var KEYS = [
 "C major",
 "C# major",
 "D major",
 "Eb major",
 "E major",
 "F major",
 "F# major",
 "G major",
 "Ab major",
 "A major",
 "Bb major",
 "B major",
 "C minor",
 "C# minor",
 "D minor",
 "Eb minor",
 "E minor",
 "F minor",
 "F# minor",
 "G minor",
 "Ab minor",
 "A minor",
 "Bb minor",
 "B minor"
];

var SETTINGS = {
 "transfer_amount": 100,
 "role": 0,
 "dynamics_amount": 100,
 "key": 0,
 "vary_amount": 40,
 "morph_steps": 2,
 "temperature": 1.0
};

// What the script shows, and the controls' values. Outlet 0 goes to a route, whose first word names a box.

function Refusal(sentence) {
    this.sentence = sentence;
}

var Panel = (function () {
    var shown = {};
    var deferred = [];

    function send(box, message) {
        outlet(0, [box].concat(message));
    }

    // The engine is polled twice a second; only a change is worth drawing.
    function show(box, selector, value) {
        var place = box + " " + selector;
        if (shown[place] !== value) {
            shown[place] = value;
            send(box, [selector, value]);
        }
    }

    function label(button, text) {
        show(button, "text", text);
        show(button, "texton", text);
    }

    function say(sentence) {
        show("status", "set", sentence);
    }

    // Whatever goes wrong in `action` reaches the status line, and the next press starts afresh.
    function reporting(action) {
        try {
            action();
        } catch (fault) {
            if (fault instanceof Refusal) {
                say(fault.sentence);
            } else {
                say("A fault in the device: " + fault + ". Please report it.");
            }
        }
    }

    // Goes once round the patcher's queue, which needs no timer and so works with audio off.
    function later(action) {
        deferred.push(action);
        send("queue", ["resume"]);
    }

    function resume() {
        reporting(deferred.shift());
    }

    function title(name) {
        return name.charAt(0).toUpperCase() + name.slice(1);
    }

    // Names are cut so that the end of a sentence stays on the panel.
    function brief(name) {
        return name.length > 28 ? name.slice(0, 12) + "..." + name.slice(-13) : name;
    }

    return {
        settings: SETTINGS,
        send: send,
        show: show,
        label: label,
        say: say,
        reporting: reporting,
        later: later,
        resume: resume,
        title: title,
        brief: brief
    };
})();

// Questions to the engine over UDP, each repeated until it is answered or given up.

var Link = (function () {
    var PATIENCE_TICKS = 16; // ticks, not the time of day: a busy Live must not look like silence
    var FIRST_PORT = 20900; // above the ports of other music software, below the ephemeral ones
    var PORTS = 11000;
    var IDS = 1 << 24; // exact even as float32

    var salt = 0;
    var replyPort = 0;
    var lastId = 0;
    var waiting = {};

    // Devices that load in the same instant may draw the same numbers, so each adds its own id.
    function draw(count) {
        return (Math.floor(Math.random() * count) + salt * 97) % count;
    }

    // Max does not report a port that is taken. Only an answer proves one, so silence moves on.
    function moveReplyPort() {
        replyPort = FIRST_PORT + draw(PORTS);
        Panel.send("receiver", ["port", replyPort]);
    }

    function reset(deviceId, enginePort) {
        salt = deviceId;
        waiting = {};
        lastId = draw(IDS);
        outlet(1, ["port", enginePort]);
        if (!replyPort) {
            Panel.send("receiver", ["quiet", 1]);
            moveReplyPort();
        }
    }

    function newId() {
        lastId = (lastId + 1) % IDS;
        return lastId;
    }

    // All the messages of a job share its id, so a reply is known by its name and chunk too.
    function keyOf(id, reply, index) {
        return [id, reply, index].join();
    }

    function transmit(question) {
        outlet(1, [question.address, question.id, replyPort].concat(question.atoms));
    }

    // `values` holds the fields and options by name, `rows`, and a job's `id`. `failed` gets a
    // code and a sentence from the engine, or the code "silence". Returns the id.
    function ask(name, values, answered, failed) {
        var shape = PROTOCOL.requests[name];
        var atoms = shape.fields.map(function (field) {
            return values[field];
        });
        shape.options.forEach(function (option) {
            if (values[option] !== undefined) {
                atoms.push(option, values[option]);
            }
        });
        var question = {
            id: values.id === undefined ? newId() : values.id,
            address: shape.address,
            atoms: atoms.concat(values.rows || []),
            answered: answered,
            failed: failed,
            ticks: 0
        };
        waiting[keyOf(question.id, shape.reply, values.index)] = question;
        transmit(question);
        return question.id;
    }

    function keysOf(id) {
        return Object.keys(waiting).filter(function (key) {
            return waiting[key].id === id;
        });
    }

    function forget(id) {
        keysOf(id).forEach(function (key) {
            delete waiting[key];
        });
    }

    function tell(callback, outcome) {
        if (callback) {
            Panel.reporting(function () {
                callback(outcome);
            });
        }
    }

    function fail(question, failure) {
        forget(question.id);
        tell(question.failed, failure);
    }

    function hear(address, atoms) {
        var shape = PROTOCOL.replies.hasOwnProperty(address) && PROTOCOL.replies[address];
        if (!shape || atoms.length < shape.fields.length) {
            return;
        }
        var reply = { rows: atoms.slice(shape.fields.length) };
        shape.fields.forEach(function (field, index) {
            reply[field] = atoms[index];
        });
        var key = keyOf(reply.id, shape.name, reply.index);
        var question = waiting[key] || waiting[keysOf(reply.id)[0]];
        if (waiting[key]) {
            delete waiting[key];
            tell(question.answered, reply);
        } else if (question && (shape.name === "working" || reply.code === "too_fast")) {
            question.ticks = 0;
        } else if (question && shape.name === "error") {
            fail(question, reply);
        }
    }

    function tick() {
        Object.keys(waiting).forEach(function (key) {
            var question = waiting[key];
            if (!question) {
                return;
            }
            question.ticks += 1;
            if (question.ticks > PATIENCE_TICKS) {
                fail(question, { code: "silence" });
            } else if (question.ticks > 1) {
                transmit(question);
            }
        });
    }

    return {
        draw: draw,
        reset: reset,
        moveReplyPort: moveReplyPort,
        newId: newId,
        ask: ask,
        forget: forget,
        hear: hear,
        tick: tick
    };
})();

// Whether the engine is there, and of our version. Finds it again after it has gone.

var Engine = (function () {
    var STATUS_TICKS = 2;
    var STYLES_TICKS = 16; // the user can add a style while the engine runs
    var MISSES_PER_MOVE = 8; // silence is far more often no engine than a taken port
    var INVITATION = "Select a MIDI clip, then press a button.";
    var UPDATE = "Update Stylebridge, then start the engine again.";

    var instance = null; // of the engine that we can talk to
    var otherVersion = false;
    var misses = 0;
    var ticks = 0;
    var polling = false;

    function show(present, sentence) {
        Panel.show("engine_light", "set", present ? 1 : 0);
        Panel.show("engine", "set", sentence);
    }

    function drop(sentence) {
        instance = null;
        show(false, sentence);
        LivePlay.lost();
    }

    function missed() {
        drop("No engine. In a terminal: stylebridge serve");
        if (misses % MISSES_PER_MOVE === 0) {
            Link.moveReplyPort();
        }
        misses += 1;
    }

    function versionAdvice(hello) {
        return hello.protocol > PROTOCOL.version
            ? "This device is older than the engine. Run stylebridge install-device, then reopen the Set."
            : "The engine is older than this device. " + UPDATE;
    }

    function greeted(hello) {
        var wasOther = otherVersion;
        misses = 0;
        otherVersion = hello.protocol !== PROTOCOL.version;
        if (otherVersion !== wasOther) {
            Panel.say(otherVersion ? versionAdvice(hello) : INVITATION);
        }
        if (otherVersion) {
            drop("Engine " + hello.release + " is another version.");
        } else if (hello.instance !== instance) {
            instance = hello.instance;
            show(true, "Engine " + hello.release + " is ready.");
            Menus.refresh();
            LivePlay.found();
        }
    }

    function polled(status) {
        polling = false;
        if (status.instance === instance) {
            LivePlay.report(status);
        } else {
            greet();
        }
    }

    function unanswered(failure) {
        polling = false;
        if (failure.code === "silence") {
            missed();
        } else {
            instance = null; // perhaps another version has taken its place
        }
    }

    function greet() {
        polling = true;
        Link.ask("hello", {}, function (hello) {
            polling = false;
            greeted(hello);
        }, unanswered);
    }

    function start() {
        otherVersion = false;
        misses = 0;
        drop("Looking for the engine (stylebridge serve)...");
        Panel.say(INVITATION);
        greet();
    }

    function tick() {
        ticks += 1;
        if (polling || ticks % STATUS_TICKS) {
            return;
        }
        if (instance === null) {
            greet();
            return;
        }
        polling = true;
        Link.ask("status", {}, polled, unanswered);
        if (ticks % STYLES_TICKS === 0) {
            Menus.watch();
        }
    }

    // Every press asks afresh, so it works while Live's audio is off and no timer runs.
    function confirm(present, absent) {
        Link.ask("hello", {}, function (hello) {
            greeted(hello);
            if (otherVersion) {
                absent(versionAdvice(hello));
            } else {
                present();
            }
        }, function () {
            misses = 0;
            missed();
            absent("No engine answered, so no clip was made. Start the engine, then press again.");
        });
    }

    return { UPDATE: UPDATE, start: start, tick: tick, confirm: confirm };
})();

// One job on the engine: open, send the notes, run, fetch the result, close.

var Request = (function () {
    // The first release speaks this version of the protocol, but has only transfer and dynamics.
    var UNKNOWN_TO_FIRST_RELEASE = /is not a job|There is no option/;

    function explain(failure) {
        if (failure.code === "silence") {
            return "The engine stopped before it finished, so no clip was made. Start it, then press again.";
        }
        if (failure.code === "unknown_ticket") {
            return "The engine restarted or dropped the request, so no clip was made. Press again.";
        }
        if (/^bad_/.test(failure.code) && UNKNOWN_TO_FIRST_RELEASE.test(failure.sentence)) {
            return "The engine is older than this device, and cannot do that. " + Engine.UPDATE;
        }
        return String(failure.sentence);
    }

    function flatten(lists) {
        return Array.prototype.concat.apply([], lists);
    }

    // Calls step(index, next) for each chunk, with no more unanswered than the engine allows.
    function eachChunk(count, step, done) {
        var started = 0;
        var finished = 0;

        function next() {
            finished += 1;
            advance();
        }

        function advance() {
            if (finished === count) {
                done();
            }
            while (started < count && started - finished < PROTOCOL.window) {
                started += 1;
                step(started - 1, next);
            }
        }

        advance();
    }

    function toRow(note) {
        return PROTOCOL.noteColumns.map(function (column) {
            return note[column];
        });
    }

    function toChunks(parts) {
        var chunks = [];
        Object.keys(parts).forEach(function (message) {
            for (var first = 0; first < parts[message].length; first += PROTOCOL.chunkRows) {
                chunks.push({ message: message, notes: parts[message].slice(first, first + PROTOCOL.chunkRows) });
            }
        });
        return chunks;
    }

    // `parts` may hold `notes` and `target`, with the protocol's columns. `done` gets the result's
    // `length`, its `names`, and its `values` in one list.
    function run(options, parts, done, failed) {
        var id = Link.newId();
        var uploads = toChunks(parts);
        var ticket;

        function close() {
            if (ticket !== undefined) {
                Link.ask("close", { id: id, ticket: ticket });
            }
        }

        function ask(name, values, answered) {
            values.id = id;
            values.ticket = ticket;
            Link.ask(name, values, answered, function (failure) {
                close();
                failed(explain(failure));
            });
        }

        function upload(index, next) {
            ask(uploads[index].message, { index: index, rows: flatten(uploads[index].notes.map(toRow)) }, next);
        }

        function download(result) {
            var chunks = [];
            eachChunk(result.chunks, function (index, next) {
                ask("fetch", { index: index }, function (chunk) {
                    chunks[index] = chunk.rows;
                    next();
                });
            }, function () {
                close();
                done({ length: result.length, names: result.rows.map(String), values: flatten(chunks) });
            });
        }

        options.chunks = uploads.length;
        options.protocol = PROTOCOL.version;
        Engine.confirm(function () {
            ask("open", options, function (opened) {
                ticket = opened.ticket;
                eachChunk(options.chunks, upload, function () {
                    ask("run", {}, download);
                });
            });
        }, failed);
    }

    function notesOf(result) {
        var columns = PROTOCOL.noteColumns;
        var notes = [];
        result.values.forEach(function (value, index) {
            if (index % columns.length === 0) {
                notes.push({});
            }
            notes[notes.length - 1][columns[index % columns.length]] = value;
        });
        return notes;
    }

    return { run: run, notesOf: notesOf };
})();

// The style menus. The engine lists the styles; the Set stores a name, never a position.
// Each job has a menu and a kind of style. Drums are a fourth kind, which shares Touch's menu.

var Menus = (function () {
    var TRACK_TICKS = 4; // a Drum Rack can be dropped on the track at any time
    var LABEL_POINTS = 18;
    var LABEL_ROOM = 220; // letters times points that fit the Transfer button

    var kinds = {};
    var menus = {};
    var listed = {}; // by the engine, for each job
    var onDrumRack = false;
    var drawing = false;
    var ticks = 0;

    Object.keys(FIRST_STYLES).forEach(function (kind) {
        kinds[kind] = {
            styles: FIRST_STYLES[kind],
            usual: FIRST_STYLES[kind][0],
            chosen: null, // by the user
            inForce: null // live play only: a script or another device may have changed it
        };
    });
    PROTOCOL.jobs.forEach(function (job) {
        menus[job] = { items: FIRST_STYLES[job], labels: FIRST_STYLES[job].map(Panel.title).join() };
    });

    function isDrums(name) {
        return /^drums(-|$)/.test(name);
    }

    function hasDrums() {
        return kinds.drums.styles.length > 0;
    }

    function kindIn(job) {
        return job === "dynamics" && onDrumRack && hasDrums() ? "drums" : job;
    }

    function style(kind) {
        return kinds[kind].inForce || kinds[kind].chosen || kinds[kind].usual;
    }

    function label(text) {
        Panel.show("transfer", "fontsize", Math.min(LABEL_POINTS, Math.floor(LABEL_ROOM / text.length)));
        Panel.label("transfer", text);
    }

    function draw(job) {
        var menu = menus[job];
        var styles = kinds[kindIn(job)].styles;
        var name = style(kindIn(job));
        var labels = styles.map(Panel.title);
        menu.items = styles;
        if (styles.indexOf(name) < 0) {
            menu.items = styles.concat(name);
            labels.push(Panel.title(name) + (listed[job] ? " (missing)" : ""));
        }
        drawing = true;
        if (labels.join() !== menu.labels) {
            menu.labels = labels.join();
            Panel.send(job + "_menu", ["_parameter_range"].concat(labels));
        }
        Panel.send(job + "_menu", ["set", menu.items.indexOf(name)]);
        drawing = false;
        if (job === "transfer") {
            label("to " + Panel.title(name));
        }
    }

    // The name that the Set holds, or null. Comes on load, on undo, and as the echo of a choice.
    function recall(kind, name) {
        if (kind === "dynamics" && isDrums(name)) { // a Set from when Touch had one list
            kinds.drums.usual = name;
            kinds.dynamics.chosen = null;
            draw(kind);
        } else if (name !== kinds[kind].chosen) {
            kinds[kind].chosen = name;
            kinds[kind].inForce = null;
            draw(kind === "drums" ? "dynamics" : kind);
            if (kind === "live" && name) {
                LivePlay.change("style", name);
            }
        }
    }

    function choose(job, index) {
        var kind = kindIn(job);
        var name = menus[job].items[index];
        if (!drawing && name !== undefined && name !== style(kind)) {
            kinds[kind].chosen = null;
            recall(kind, name);
            // A bare name such as "init" would be an order to the pattr that stores it.
            Panel.send(kind + "_name", [NAMED, name]);
        }
    }

    function next(job) {
        var styles = kinds[kindIn(job)].styles;
        choose(job, (styles.indexOf(style(kindIn(job))) + 1) % styles.length);
    }

    function follow(job, name) {
        if (name !== style(job)) {
            kinds[job].inForce = name;
            draw(job);
        }
    }

    function followTrack() {
        var track = Tracks.own();
        if (track && Tracks.playsDrums(track) !== onDrumRack) {
            onDrumRack = !onDrumRack;
            draw("dynamics");
        }
    }

    function tick() {
        ticks += 1;
        if (ticks % TRACK_TICKS === 0) {
            followTrack();
        }
    }

    function list(job, styles) {
        listed[job] = styles.join();
        kinds[job].styles = styles.filter(function (name) {
            return job !== "dynamics" || !isDrums(name);
        });
        if (job === "dynamics") {
            kinds.drums.styles = styles.filter(isDrums);
        }
        draw(job);
    }

    function ask(job, changed) {
        Link.ask("styles", { job: job }, function (reply) {
            if (reply.rows.join() !== listed[job]) {
                list(job, reply.rows.map(String));
                if (changed) {
                    changed();
                }
            }
        });
    }

    function refresh() {
        PROTOCOL.jobs.forEach(function (job) {
            ask(job);
        });
    }

    // Each list costs the engine a look at the disk. A touch is learned for clips and live together.
    function watch() {
        ask("transfer");
        ask("dynamics", refresh);
    }

    return {
        style: style,
        hasDrums: hasDrums,
        recall: recall,
        choose: choose,
        next: next,
        follow: follow,
        followTrack: followTrack,
        tick: tick,
        refresh: refresh,
        watch: watch
    };
})();

// Live play runs in the engine, between its MIDI ports. The device steers it and shows its state.

var LivePlay = (function () {
    var settings = { amount: 1, bypass: 0 };
    var touched = false;
    var connected = false;
    var unconfirmed = {};
    var question = null;

    function show(arriving, sentence) {
        Panel.show("live_light", "set", arriving ? 1 : 0);
        Panel.show("live", "set", sentence);
    }

    function report(status) {
        if (question === null) {
            Menus.follow("live", String(status.style));
        }
        var state = status.bypass
            ? "Bypassed"
            : Panel.title(String(status.style)) + " at " + Math.round(status.amount * 100) + " %";
        if (status.midi !== "open") {
            show(false, String(status.sentence));
        } else if (status.arriving) {
            show(true, "Notes are arriving. " + state + ".");
        } else {
            show(false, [
                "No notes arriving. To route them:",
                "1. MIDI settings: turn on Track for both ports.",
                "2. Keyboard track: from your keys only, to " + status.input + ".",
                "3. Instrument track: Monitor In, from " + status.output + "."
            ].join(" \n"));
        }
    }

    // A newer change replaces an unanswered one, so a repeat can never put back an old value.
    function send() {
        Link.forget(question);
        question = Link.ask("live/set", unconfirmed, function (status) {
            question = null;
            unconfirmed = {};
            report(status);
        }, function (failure) {
            question = null;
            if (failure.code === "unknown_style") {
                Panel.say(String(failure.sentence));
                delete unconfirmed.style;
                send();
            }
        });
    }

    function change(name, value) {
        if (name !== "style" && value === settings[name]) {
            return;
        }
        settings[name] = value;
        unconfirmed[name] = value;
        touched = true;
        if (connected) {
            send();
        }
    }

    // A device whose live controls were never moved leaves the engine as it finds it, so adding
    // one to a track cannot change the touch in the middle of a set.
    function found() {
        connected = true;
        unconfirmed = touched
            ? { style: settings.style, amount: settings.amount, bypass: settings.bypass }
            : {};
        send();
    }

    function lost() {
        connected = false;
        Link.forget(question);
        question = null;
        show(false, "Live play needs the engine.");
    }

    return { change: change, report: report, found: found, lost: lost };
})();

// The Live Set, by object id, with the LiveAPI's quirks kept in. Id 0 is no object.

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

    // A bad id can leave the cursor where it was, and a deleted object can keep its id.
    function exists(id) {
        if (!id) {
            return false;
        }
        cursor.id = id;
        return toId(cursor.id) === id && Boolean(cursor.unquotedpath);
    }

    function at(id) {
        if (!exists(id)) {
            throw new Refusal("The Set changed while the device was working. Press again.");
        }
        return cursor;
    }

    function list(id, property) {
        return [].concat(at(id).get(property));
    }

    function number(id, property) {
        return Number(list(id, property)[0]);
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
            throw new Refusal("Live did not hand over the clip's notes. The device needs Live 11.1 or later.");
        }
        var half = span / 2;
        return notes || notesBetween(clip, start, half).concat(notesBetween(clip, start + half, half));
    }

    // No limit on the answer's size is documented. If there is one, halve the range until it fits.
    function readNotes(clip) {
        return parseNotes(at(clip).call("get_all_notes_extended")) ||
            notesBetween(clip, -FAR_BEATS, 2 * FAR_BEATS);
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
        exists: exists,
        at: at,
        list: list,
        number: number,
        children: children,
        child: child,
        has: has,
        readNotes: readNotes,
        writeNotes: writeNotes
    };
})();

// The track that the device is on, and what a track plays.

var Tracks = (function () {
    // The device may be inside racks, and can be dragged to another track at any time.
    function own() {
        var id = LiveSet.find("this_device");
        while (LiveSet.exists(id) && LiveSet.at(id).type !== "Track") {
            id = LiveSet.child(id, "canonical_parent");
        }
        return LiveSet.exists(id) ? id : 0;
    }

    // The reference says that a track's devices include its mixer, which has neither property.
    function playsDrums(trackOrChain) {
        return LiveSet.children(trackOrChain, "devices").some(function (device) {
            if (LiveSet.at(device).type === "MixerDevice") {
                return false;
            }
            return LiveSet.number(device, "can_have_drum_pads") ||
                (LiveSet.number(device, "can_have_chains") &&
                    LiveSet.children(device, "chains").some(playsDrums));
        });
    }

    return { own: own, playsDrums: playsDrums };
})();

// Reads a clip, and what the Set says about it. Never writes.

var Source = (function () {
    function nameOf(id) {
        return LiveSet.list(id, "name").join(" ");
    }

    // The clip's track, and its slot if it is in Session View. A take lane can lie between.
    function locate(clip) {
        var parent = LiveSet.child(clip, "canonical_parent");
        var type = LiveSet.at(parent).type;
        return {
            slot: type === "ClipSlot" ? parent : 0,
            track: type === "Track" ? parent : LiveSet.child(parent, "canonical_parent")
        };
    }

    function scale(song) {
        if (!LiveSet.has(song, "scale_mode") || LiveSet.number(song, "scale_mode") !== 1) {
            return null;
        }
        return {
            root: LiveSet.number(song, "root_note"),
            intervals: LiveSet.list(song, "scale_intervals").map(Number)
        };
    }

    // Without a loop, loop_start and loop_end are the clip's own bounds.
    function markers(clip) {
        var looping = LiveSet.number(clip, "looping");
        return {
            loop_start: LiveSet.number(clip, "loop_start"),
            loop_end: LiveSet.number(clip, "loop_end"),
            start_marker: LiveSet.number(clip, looping ? "start_marker" : "loop_start"),
            end_marker: LiveSet.number(clip, looping ? "end_marker" : "loop_end"),
            looping: looping
        };
    }

    // Everything that a result needs, since the clip may be gone when the answer comes.
    function read(clip) {
        if (!LiveSet.number(clip, "is_midi_clip")) {
            throw new Refusal("That is an audio clip. Select a MIDI clip, or convert this one to MIDI.");
        }
        if (LiveSet.number(clip, "is_recording") && !LiveSet.number(clip, "is_overdubbing")) {
            throw new Refusal("That clip is still recording. Finish it, then press again.");
        }
        var song = LiveSet.find("live_set");
        var place = locate(clip);
        return {
            clip: clip,
            place: place,
            name: nameOf(clip) || nameOf(place.track),
            color: LiveSet.number(clip, "color"),
            groove: LiveSet.number(clip, "has_groove") ? LiveSet.child(clip, "groove") : 0,
            numerator: LiveSet.number(clip, "signature_numerator"),
            denominator: LiveSet.number(clip, "signature_denominator"),
            markers: markers(clip),
            notes: LiveSet.readNotes(clip),
            drums: Tracks.playsDrums(place.track),
            tempo: LiveSet.number(song, "tempo"),
            scale: scale(song)
        };
    }

    // With any edits made since, or as it was if it has been deleted.
    function again(source) {
        return LiveSet.exists(source.clip) ? read(source.clip) : source;
    }

    // What stands in for a source when there is none: an empty loop in the Set's metre.
    function blank(place) {
        var song = LiveSet.find("live_set");
        return {
            place: place,
            numerator: LiveSet.number(song, "signature_numerator"),
            denominator: LiveSet.number(song, "signature_denominator"),
            markers: { loop_start: 0, loop_end: 0, start_marker: 0, end_marker: 0, looping: 1 },
            tempo: LiveSet.number(song, "tempo"),
            scale: scale(song)
        };
    }

    // For a result that is longer than its source.
    function endingAt(source, end) {
        var longer = Object.create(source);
        longer.markers = JSON.parse(JSON.stringify(source.markers));
        longer.markers.loop_end = end;
        longer.markers.end_marker = Math.max(source.markers.end_marker, end);
        return longer;
    }

    return {
        read: read,
        again: again,
        blank: blank,
        endingAt: endingAt,
        locate: locate,
        markers: markers,
        nameOf: nameOf
    };
})();

// Finds the clip that the user means. Live's detail_clip is the one that Clip View showed last,
// which need not be the selected one while this device is on show in its place.

var Selection = (function () {
    function application() {
        return LiveSet.at(LiveSet.find("live_app view"));
    }

    function isVisible(view) {
        return Number(application().call("is_view_visible", view)) === 1;
    }

    function viewed(property) {
        return LiveSet.child(LiveSet.find("live_set view"), property);
    }

    function inSession() {
        var slot = viewed("highlighted_clip_slot");
        return slot && LiveSet.child(slot, "clip");
    }

    function inArrangement() {
        var clip = viewed("detail_clip");
        if (clip && !LiveSet.exists(clip)) {
            throw new Refusal("Live keeps that clip from devices. If it is on a take lane, copy it to the main lane.");
        }
        return clip && Source.locate(clip).track === viewed("selected_track") ? clip : 0;
    }

    // Clip View is shown for one turn of the queue, so that it catches up with the selection.
    function peekAtClipView(use) {
        var restore = isVisible("Detail/DeviceChain") ? ["show_view", "Detail/DeviceChain"] : ["hide_view", "Detail"];
        application().call("show_view", "Detail/Clip");
        Panel.later(function () {
            var clip;
            try {
                clip = inArrangement();
            } finally {
                application().call(restore[0], restore[1]);
            }
            use(clip);
        });
    }

    function withClip(action) {
        function use(clip) {
            if (!clip) {
                throw new Refusal("No clip is selected. Click a MIDI clip, then press again.");
            }
            action(clip);
        }

        if (LiveSet.list(LiveSet.find("live_app view"), "focused_document_view")[0] === "Session") {
            use(inSession());
        } else if (isVisible("Detail/Clip")) {
            use(inArrangement());
        } else {
            peekAtClipView(use);
        }
    }

    return { viewed: viewed, withClip: withClip };
})();

// The key of a request, from the Set's scale or the Key menu. The engine knows major and minor.

var Keys = (function () {
    var SCALE_FIT = 0.8; // leaves room for leading notes and passing notes
    var PLAIN_SCALES = ["0,2,4,5,7,9,11", "0,2,3,5,7,8,10"];

    function holds(scale, interval) {
        return scale.intervals.indexOf(interval) >= 0;
    }

    function nameOf(scale) {
        return TONICS[scale.root] + (holds(scale, 3) && !holds(scale, 4) ? " minor" : " major");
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
        if (!scale || !notes.length || !holds(scale, 7) || holds(scale, 3) === holds(scale, 4)) {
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
        var plain = PLAIN_SCALES.indexOf(scale.intervals.join()) >= 0;
        return { name: nameOf(scale), origin: (plain ? ", from" : ", the nearest to") + " the Set's scale" };
    }

    return { ofNotes: ofNotes, chosen: chosen };
})();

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

    function velocityOf(note) {
        return Math.min(Math.max(Math.round(note.velocity), 1), 127);
    }

    function unmuted(source) {
        var notes = source.notes.filter(function (note) {
            return !note.mute;
        });
        if (!notes.length) {
            throw new Refusal(source.notes.length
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
            throw new Refusal("That clip has no notes between its markers. Move them, then press again.");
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
            throw new Refusal("That clip is past the limit of " + PROTOCOL.maxNotes + " notes or " +
                PROTOCOL.maxBeats + " beats. Split it.");
        }
        var bar = toTicks(source.numerator * 4 / source.denominator);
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
                voice: 0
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
            if (overlaps) {
                end = Math.max(end, last.end);
            }
            if (overlaps && last.start === note.start) {
                last.end = end;
                last.velocity = Math.max(last.velocity, note.velocity);
                return;
            }
            if (overlaps) {
                last.end = note.start;
            }
            resolved.push({ pitch: note.pitch, start: note.start, end: end, velocity: note.velocity });
        });
        return resolved;
    }

    function toLive(notes, passage) {
        var resolved = resolveUnisons(notes);
        return resolved.map(function (note, index) {
            var next = resolved[index + 1];
            // Thirds of a beat do not add up exactly, so notes that touch could overlap.
            var touches = next && next.pitch === note.pitch && next.start === note.end;
            return {
                pitch: note.pitch,
                start_time: passage.start + toBeats(note.start),
                duration: toBeats(note.end - note.start) - (touches ? GAP_BEATS : 0),
                velocity: note.velocity
            };
        });
    }

    return {
        toBeats: toBeats,
        played: played,
        whole: whole,
        describe: describe,
        toEngine: toEngine,
        toLive: toLive,
        velocityOf: velocityOf
    };
})();

// Finds empty Session View slots: below a place, or else from the top, or else in new scenes.

var Slots = (function () {
    // A slot that blinks is about to record.
    function isFree(slot) {
        return LiveSet.number(slot, "has_clip") === 0 && !LiveSet.number(slot, "is_triggered");
    }

    function of(track) {
        return LiveSet.children(track, "clip_slots");
    }

    function firstRow(place, count) {
        var slots = of(place.track);
        var below = slots.indexOf(place.slot) + 1;
        for (var step = 0; step < slots.length; step++) {
            var first = (below + step) % slots.length;
            var row = slots.slice(first, first + count);
            if (row.length === count && row.every(isFree)) {
                return row;
            }
        }
        return null;
    }

    function addScene(track) {
        var before = of(track).length;
        LiveSet.at(LiveSet.find("live_set")).call("create_scene", -1);
        return of(track).length > before;
    }

    // `count` of them, one under the other.
    function free(place, count) {
        if (!LiveSet.exists(place.track)) {
            throw new Refusal("The track was deleted, so no clip was made.");
        }
        if (LiveSet.number(place.track, "is_frozen")) {
            throw new Refusal("The track is frozen. Unfreeze it, then press again.");
        }
        var row = firstRow(place, count);
        for (var added = 0; !row && added < count && addScene(place.track); added++) {
            row = firstRow(place, count);
        }
        if (!row) {
            throw new Refusal("The track is full and Live cannot add a scene. Empty " +
                (count > 1 ? count + " slots in a row" : "a slot") + ", then press again.");
        }
        return row;
    }

    function scenes(track, row) {
        var first = of(track).indexOf(row[0]) + 1;
        return row.length > 1 ? "scenes " + first + " to " + (first + row.length - 1) : "scene " + first;
    }

    return { free: free, scenes: scenes };
})();

// Puts a result in an empty Session View slot. The slot is chosen when the answer has come and
// filled in the same instant, so nothing that the user does meanwhile can be overwritten.

var Result = (function () {
    var MARKERS = ["loop_start", "loop_end", "start_marker", "end_marker"];

    var made = [];

    function clipIn(slot) {
        var clip = LiveSet.child(slot, "clip");
        if (!clip) {
            throw new Refusal("Live would not make a clip on that track. Stop any recording there, then press again.");
        }
        return clip;
    }

    // Live ignores a start past its end, and the start marker while the loop is off. So the clip
    // begins long enough and looping, and each start is set before its end.
    function create(slot, source) {
        var markers = source.markers;
        LiveSet.at(slot).call("create_clip", Math.max(markers.loop_end, markers.end_marker, 1));
        var clip = clipIn(slot);

        function mark(name) {
            LiveSet.at(clip).set(name, markers[name]);
        }

        LiveSet.at(clip).set("looping", 1);
        MARKERS.forEach(mark);
        if (!markers.looping) {
            ["looping", "loop_start", "loop_end"].forEach(mark);
        }
        LiveSet.at(clip).set("signature_numerator", source.numerator);
        LiveSet.at(clip).set("signature_denominator", source.denominator);
        if (source.clip) {
            LiveSet.at(clip).set("color", source.color);
        }
        if (LiveSet.exists(source.groove)) {
            LiveSet.at(clip).set("groove", "id " + source.groove);
        }
        return clip;
    }

    function markersRemark(clip, source) {
        var markers = Source.markers(clip);
        var kept = Object.keys(markers).every(function (name) {
            return Math.abs(markers[name] - source.markers[name]) < 0.001;
        });
        return kept ? "" : " Check its loop and markers.";
    }

    function write(slot, method, notes, count) {
        var landed = LiveSet.writeNotes(clipIn(slot), method, notes, count);
        if (notes.length && !landed) {
            LiveSet.at(slot).call("delete_clip"); // ours, made a moment ago
            throw new Refusal("Live would not take the notes, so no clip was made.");
        }
        return landed < notes.length ? " Live took only " + landed + " of " + notes.length + " notes." : "";
    }

    function build(slot, source, notes) {
        return markersRemark(create(slot, source), source) +
            write(slot, "add_new_notes", notes, function (inClip) {
                return inClip.length;
            });
    }

    // The first clip of the row becomes the selection.
    function present(track, row, name) {
        var view = LiveSet.find("live_set view");
        row.forEach(function (slot, index) {
            var clip = clipIn(slot);
            made.push(clip);
            LiveSet.at(clip).set("name", row.length > 1 ? name + " (" + (index + 1) + "/" + row.length + ")" : name);
        });
        var first = clipIn(row[0]);
        LiveSet.at(view).set("highlighted_clip_slot", "id " + row[0]);
        LiveSet.at(view).set("detail_clip", "id " + first);
        return "Made " + Panel.brief(name) + " in Session View: track " + Panel.brief(Source.nameOf(track)) +
            ", " + Slots.scenes(track, row) + ".";
    }

    function whereNow(source) {
        return LiveSet.exists(source.clip) ? Source.locate(source.clip) : source.place;
    }

    // A clip for each list of notes, one under the other.
    function clips(source, name, noteLists) {
        var place = whereNow(source);
        var row = Slots.free(place, noteLists.length);
        var remarks = row.map(function (slot, index) {
            return build(slot, source, noteLists[index]);
        });
        return present(place.track, row, name) + (remarks.filter(Boolean)[0] || "");
    }

    // A copy's notes have ids of their own. A note moved since the press keeps its velocity.
    function spot(note) {
        return note.pitch + " " + note.start_time;
    }

    function duplicate(from, slot, velocities) {
        LiveSet.at(from).call("duplicate_clip_to", "id " + slot);
        var changed = LiveSet.readNotes(clipIn(slot)).filter(function (note) {
            return velocities[spot(note)] && velocities[spot(note)] !== note.velocity;
        });
        var wanted = {};
        changed.forEach(function (note) {
            note.velocity = wanted[note.note_id] = velocities[spot(note)];
        });
        return write(slot, "apply_note_modifications", changed, function (inClip) {
            return inClip.filter(function (note) {
                return Math.abs(note.velocity - wanted[note.note_id]) < 0.001;
            }).length;
        });
    }

    function rebuild(source, slot, velocities) {
        return build(slot, source, source.notes.map(function (note) {
            var copy = JSON.parse(JSON.stringify(note));
            delete copy.note_id;
            copy.velocity = velocities[spot(note)] || note.velocity;
            return copy;
        }));
    }

    function touch(source, name, notes, newVelocities) {
        var velocities = {};
        notes.forEach(function (note, index) {
            if (newVelocities[index] !== Music.velocityOf(note)) {
                velocities[spot(note)] = newVelocities[index];
            }
        });
        var gone = !LiveSet.exists(source.clip);
        var place = whereNow(source);
        var slot = Slots.free(place, 1)[0];
        var remark = !gone && place.slot
            ? duplicate(place.slot, slot, velocities)
            : rebuild(source, slot, velocities) + " MPE and envelopes were not carried over" +
                (gone ? ": the source is gone." : " from the Arrangement.");
        return present(place.track, [slot], name) + remark;
    }

    // How many of the results are still in the Set.
    function standing() {
        return made.filter(LiveSet.exists).length;
    }

    return { clips: clips, touch: touch, standing: standing };
})();

// Numbers the takes, gives them their seeds, and knows what Another take repeats.

var Takes = (function () {
    var SEEDS = 1 << 24; // exact even as float32

    var counts = {};
    var repeat = null;
    var seed = null;

    // Takes of one `series` are numbered together, and a failed one gives its number back.
    function begin(series, again) {
        var number = counts[series] = (counts[series] || 0) + 1;
        repeat = again;
        return {
            number: number,
            suffix: number > 1 ? " " + number : "",
            failed: function (sentence) {
                if (counts[series] === number) {
                    counts[series] -= 1;
                }
                Panel.say(sentence);
            }
        };
    }

    // New tunes must not come round again when a Set is reopened. Storing a seed would put a step
    // in Live's history, and be copied with the track, so each load starts somewhere else.
    function newSeed() {
        seed = (seed === null ? Link.draw(SEEDS) + Date.now() : seed + 1) % SEEDS;
        return seed;
    }

    function another() {
        if (!repeat) {
            throw new Refusal("There is no take yet. Select a clip and press to " +
                Panel.title(Menus.style("transfer")) + " first.");
        }
        repeat();
    }

    return { begin: begin, newSeed: newSeed, another: another };
})();

// The buttons that work on one clip.

var Jobs = (function () {
    var RUNNERS_UP = 2;

    // What plays of a clip, for a job called `title` that has no use for drums.
    function pitched(source, title) {
        var passage = Music.played(source);
        if (source.drums) {
            throw new Refusal("That clip plays a Drum Rack, and " + title +
                " needs pitched notes. Press Touch to give it a drummer's accents.");
        }
        return passage;
    }

    // A request must name a style, even for a job that ignores it.
    function optionsFor(job) {
        return { job: job, style: Menus.style("transfer"), role: PROTOCOL.roles[Panel.settings.role] };
    }

    // For the jobs that write a tune. An engine of the first release refuses these options.
    function inventing(job) {
        var options = optionsFor(job);
        options.temperature = Panel.settings.temperature;
        options.seed = Takes.newSeed();
        return options;
    }

    function submit(source, options, passage, done, failed) {
        Panel.say("Sending " + Panel.brief(source.name) + " to the engine...");
        Request.run(options, { notes: Music.toEngine(passage) }, done, failed);
    }

    // `plan` reads the panel, so that another take has the settings then shown.
    function rewrite(source, plan) {
        var wish = plan();
        var passage = pitched(source, wish.title);
        var options = Music.describe(source, passage, wish.options);
        var take = Takes.begin(source.clip + " " + wish.label, function () {
            rewrite(Source.again(source), plan);
        });
        if (options.seed === undefined) {
            options.seed = take.number - 1;
        }
        submit(source, options, passage, function (result) {
            var name = source.name + " - " + wish.label + take.suffix;
            Panel.say(Result.clips(source, name, [Music.toLive(Request.notesOf(result), passage)]) +
                (options.key ? " In " + options.key + ", from the Set's scale." : ""));
        }, take.failed);
    }

    function transferPlan() {
        var options = optionsFor("transfer");
        options.amount = Panel.settings.transfer_amount / 100;
        return { options: options, title: Panel.title(options.style), label: Panel.title(options.style) };
    }

    function reimaginePlan() {
        var options = inventing("transfer");
        options.amount = Panel.settings.transfer_amount / 100;
        options.model = "vae";
        return { options: options, title: "Reimagine", label: Panel.title(options.style) + " reimagined" };
    }

    function varyPlan() {
        var options = inventing("vary");
        options.amount = Panel.settings.vary_amount / 100;
        return { options: options, title: "Vary", label: "Variation" };
    }

    // The clip's own track decides between the drummer and the pianist, wherever the device is.
    function touch(source) {
        var passage = Music.whole(source);
        var options = Music.describe(source, passage, {
            job: "dynamics",
            style: Menus.style(source.drums ? "drums" : "dynamics"),
            amount: Panel.settings.dynamics_amount / 100
        });
        submit(source, options, passage, function (result) {
            var name = source.name + " - " + Panel.title(options.style) + " touch";
            Panel.say(Result.touch(source, name, passage.notes, result.values));
        }, function (sentence) {
            Panel.say(source.drums && !Menus.hasDrums() ? "The engine has no drum styles. " + Engine.UPDATE : sentence);
        });
    }

    function classify(source) {
        var passage = pitched(source, "Classify");
        submit(source, Music.describe(source, passage, optionsFor("classify")), passage, function (result) {
            var styles = [];
            result.names.slice(0, 1 + RUNNERS_UP).forEach(function (name, rank) {
                var percent = Math.round(100 * result.values[rank] / PROTOCOL.shareParts);
                if (percent) {
                    styles.push(Panel.title(name) + " (" + percent + " %)");
                }
            });
            Panel.say(Panel.brief(source.name) + " is most like " + styles.join(", then ") + ".");
        }, Panel.say);
    }

    function onSelection(job, plan) {
        return function () {
            Selection.withClip(function (clip) {
                job(Source.read(clip), plan);
            });
        };
    }

    return {
        pitched: pitched,
        inventing: inventing,
        transfer: onSelection(rewrite, transferPlan),
        reimagine: onSelection(rewrite, reimaginePlan),
        vary: onSelection(rewrite, varyPlan),
        touch: onSelection(touch),
        classify: onSelection(classify)
    };
})();

// A new phrase, which needs no clip: the Set gives the metre, the tempo and perhaps the key.

var Generate = (function () {
    function takesTunes(track) {
        return LiveSet.exists(track) && LiveSet.number(track, "has_midi_input") && !Tracks.playsDrums(track);
    }

    // A result goes below its place, so the slot above the highlighted one lets that one be filled.
    function selectedPlace() {
        var track = [Selection.viewed("selected_track"), Tracks.own()].filter(takesTunes)[0];
        if (!track) {
            throw new Refusal("This track plays a Drum Rack, and a new phrase has pitched notes. " +
                "Use Generate on a track with a pitched instrument.");
        }
        var slots = LiveSet.children(track, "clip_slots");
        return { track: track, slot: slots[slots.indexOf(Selection.viewed("highlighted_clip_slot")) - 1] || 0 };
    }

    function generate(place) {
        var blank = Source.blank(place);
        var key = Keys.chosen(blank.scale);
        var passage = { start: 0, end: 0, notes: [] };
        var options = Music.describe(blank, passage, Jobs.inventing("generate"));
        var style = Panel.title(options.style);
        var take = Takes.begin("phrase " + style, function () {
            generate(takesTunes(place.track) ? place : selectedPlace());
        });
        options.key = key.name;
        Panel.say("Sending for a new " + style + " phrase...");
        Request.run(options, {}, function (result) {
            var frame = Source.endingAt(blank, Music.toBeats(result.length));
            var notes = Music.toLive(Request.notesOf(result), passage);
            Panel.say(Result.clips(frame, style + " phrase" + take.suffix, [notes]) +
                " In " + key.name + key.origin + ".");
        }, take.failed);
    }

    function press() {
        generate(selectedPlace());
    }

    return { press: press };
})();

// The steps between two clips. Live names only one selected clip, so the button takes two presses.

var Morph = (function () {
    var start = null; // the first clip, while the second is awaited

    function hold(source) {
        start = source;
        Panel.label("morph", source ? "to this clip" : "Morph");
    }

    function forget() {
        hold(null);
    }

    // Every step is in hand before any is written, so a mishap leaves no half of a row.
    function morph(source, target) {
        var passage = Jobs.pitched(source, "Morph");
        var goal = Jobs.pitched(target, "Morph");
        var options = Music.describe(source, passage, Jobs.inventing("morph"));
        var other = Music.describe(target, goal, {});
        var parts = { notes: Music.toEngine(passage), target: Music.toEngine(goal) };
        var count = Panel.settings.morph_steps + 1;
        var steps = [];
        var take = Takes.begin(source.clip + " to " + target.clip, function () {
            morph(Source.again(source), Source.again(target));
        });

        function deliver(length) {
            var frame = length > options.length
                ? Source.endingAt(source, passage.start + Music.toBeats(length))
                : source;
            Panel.say(Result.clips(frame, source.name + " to " + target.name + take.suffix, steps));
        }

        function step() {
            options.amount = (steps.length + 1) / (count + 1);
            Panel.say("Sending for step " + (steps.length + 1) + " of " + count + "...");
            Request.run(options, parts, function (result) {
                if (steps.push(Music.toLive(Request.notesOf(result), passage)) < count) {
                    step();
                } else {
                    deliver(result.length);
                }
            }, take.failed);
        }

        options.key = options.key === other.key ? options.key : undefined;
        options.target_metre = other.metre;
        options.target_length = other.length;
        options.target_pickup = other.pickup;
        step();
    }

    // A second clip that will not do leaves the first one waiting.
    function choose(clip) {
        var first = start;
        if (first && first.clip === clip) {
            forget();
            Panel.say("That is the clip that the morph starts from, so the morph is cancelled.");
            return;
        }
        var source = Source.read(clip);
        Music.describe(source, Jobs.pitched(source, "Morph"), {}); // refuses now what cannot be sent
        if (first) {
            forget();
            morph(Source.again(first), source);
        } else {
            hold(source);
            Panel.say("The morph starts from " + Panel.brief(source.name) +
                ". Select the clip that it leads to, and press again. To cancel, press on the same clip.");
        }
    }

    function press() {
        Selection.withClip(choose);
    }

    return { press: press, forget: forget };
})();

// Tells a musician's press from Live moving a button. Only a parameter that Live stores can be
// mapped, and Live moves those itself when it loads a preset and when it undoes a press.

var Buttons = (function () {
    var ACTIONS = {
        transfer: Jobs.transfer,
        another_take: Takes.another,
        dynamics: Jobs.touch,
        generate: Generate.press,
        vary: Jobs.vary,
        morph: Morph.press,
        reimagine: Jobs.reimagine,
        classify: Jobs.classify
    };
    var IN_EVERY_PRESET = ["transfer", "another_take", "dynamics", "transfer_next", "dynamics_next", "live_next"];
    var DOUBT_TICKS = 3; // a press may enter Live's history only when the button is let go

    var pressed = [];
    var doubt = null;
    var inHistory = {}; // how many presses, by the state that they were made in

    PROTOCOL.jobs.forEach(function (job) {
        ACTIONS[job + "_next"] = function () {
            Menus.next(job);
        };
    });

    // A real press is a new step in Live's history, which leaves nothing to redo.
    function afterUndo() {
        return LiveSet.number(LiveSet.find("live_set"), "can_redo") === 1;
    }

    function obey(button) {
        var state = stateAt(button);
        if (!afterUndo()) {
            inHistory[state] = (inHistory[state] || 0) + 1;
        }
        doubt = null;
        Menus.followTrack(); // no timer does while Live's audio is off
        ACTIONS[button]();
    }

    function stateAt(button) {
        return [button, Result.standing(), Object.keys(FIRST_STYLES).map(Menus.style)].join();
    }

    // While no clip or style is taken back, Undo and Redo can each reach only the presses made in
    // this state. A button that comes more often is the user's, so it can never be locked out.
    function judge(button) {
        if (!afterUndo()) {
            obey(button);
            return;
        }
        var state = stateAt(button);
        var times = doubt && doubt.state === state ? doubt.times + 1 : 1;
        doubt = { button: button, state: state, times: times, ticks: DOUBT_TICKS };
        if (times > 2 * (inHistory[state] || 1)) {
            obey(button);
        }
    }

    function tick() {
        if (!doubt || !doubt.ticks) {
            return;
        }
        doubt.ticks -= 1;
        // A last Redo also leaves nothing to redo, but it brings a clip or a style back.
        if (!afterUndo() && stateAt(doubt.button) === doubt.state) {
            obey(doubt.button);
        } else if (!doubt.ticks) {
            Panel.say("Undo seems to have moved a button, so nothing was done. If you pressed it, press again.");
        }
    }

    // Every button at once is a preset loading. One from the first release has fewer.
    function act() {
        var buttons = pressed.splice(0, pressed.length);
        var everyButton = IN_EVERY_PRESET.every(function (button) {
            return buttons.indexOf(button) >= 0;
        });
        if (!everyButton) {
            buttons.forEach(function (button) {
                Panel.reporting(function () {
                    judge(button);
                });
            });
        }
    }

    function press(button) {
        if (pressed.push(button) === 1) {
            Panel.later(act);
        }
    }

    return { press: press, tick: tick };
})();

// The messages that the patcher sends to the script.

inlets = 1;
outlets = 2; // to the panel; to udpsend

// Controls fire while a Set loads. Until Live is ready, values are kept and actions are not.
var started = false;
var enginePort = PROTOCOL.defaultPort;

// Also comes after a preset has loaded.
function ready() {
    Panel.reporting(function () {
        Link.reset(LiveSet.find("this_device"), enginePort);
        started = true;
        Engine.start();
        Morph.forget();
        Menus.followTrack();
    });
}

function tick() {
    if (started) {
        Link.tick();
        Engine.tick();
        Panel.reporting(Menus.tick);
        Panel.reporting(Buttons.tick);
    }
}

function osc(address) {
    Link.hear(address, arrayfromargs(arguments).slice(1));
}

function press(button) {
    if (started) {
        Buttons.press(button);
    }
}

function resume() {
    Panel.resume();
}

function pick(job, index) {
    if (started) {
        Menus.choose(job, index);
    }
}

function recall(kind, marker, name) {
    Menus.recall(kind, marker === NAMED && name !== undefined ? String(name) : null);
}

function adjust(control, value) {
    if (control === "live_amount") {
        LivePlay.change("amount", value / 100);
    } else if (control === "live_bypass") {
        LivePlay.change("bypass", value ? 1 : 0);
    } else if (control !== "port") {
        Panel.settings[control] = value;
    } else if (Math.round(value) !== enginePort) {
        enginePort = Math.round(value);
        if (started) {
            ready();
        }
    }
}

// Questions to the engine over UDP, each repeated until it is answered or given up.

var Link = (function () {
    var TIMEOUT_TICKS = 16; // ticks, not the time of day: a busy Live must not look like silence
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
        Panel.send("touch_port", [replyPort]);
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

    // An older engine's reply may lack the last fields.
    function hear(address, atoms) {
        var shape = PROTOCOL.replies.hasOwnProperty(address) && PROTOCOL.replies[address];
        if (!shape) {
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
            if (question.ticks > TIMEOUT_TICKS) {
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

// The buttons that rewrite or classify one clip.

var Jobs = (function () {
    var RUNNERS_UP = 2;

    // What plays of a clip, for a job called `title` that has no use for drums.
    function pitched(source, title) {
        var passage = Music.played(source);
        if (source.drums) {
            throw new DeviceError("That clip plays a Drum Rack, and " + title +
                " needs pitched notes. Press Touch to give it a drummer's accents.");
        }
        return passage;
    }

    // A request must name a style, even for a job that ignores it.
    function optionsFor(job) {
        return { job: job, style: Menus.style("transfer"), role: ROLES[Panel.settings.role] };
    }

    // For the jobs that write a tune.
    function inventing(job) {
        var options = optionsFor(job);
        options.temperature = Panel.settings.temperature;
        options.seed = Takes.newSeed();
        return options;
    }

    // The usual density is left unsaid, which an older engine also accepts.
    function density() {
        return Panel.settings.density === 50 ? undefined : Panel.settings.density / 100;
    }

    function arranging() {
        var options = optionsFor("transfer");
        options.amount = Panel.settings.transfer_amount / 100;
        options.density = density();
        return options;
    }

    function submit(source, options, passage, done, failed) {
        Panel.sending(source.name);
        Request.run(options, { notes: Music.toEngine(passage) }, done, failed);
    }

    // `plan` reads the panel, so that another take has the settings then shown.
    function rewrite(source, plan) {
        var job = plan();
        var passage = pitched(source, job.title);
        var options = Music.describe(source, passage, job.options);
        var take = Takes.begin(source, job.label, function () {
            rewrite(Source.again(source), plan);
        });

        function title(label) {
            return source.name + " - " + label;
        }

        if (job.arranges) {
            options.seed = take.number - 1;
        }
        options.summary = true;
        submit(source, options, passage, function (result) {
            var made = Arrangements.deliver(source, title(job.label) + take.suffix, passage,
                Request.notesOf(result), result.names);
            if (job.arranges) {
                take.arranged(made, title, options.key);
            }
            Panel.say(made.text + (options.key ? " In the Set's scale." : "") + result.heard);
        }, take.failed);
    }

    function transferPlan() {
        var options = arranging();
        var label = Panel.title(options.style);
        return { options: options, title: label, label: label, arranges: true };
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

    return {
        pitched: pitched,
        inventing: inventing,
        density: density,
        arranging: arranging,
        transfer: Selection.onSource(rewrite, transferPlan),
        reimagine: Selection.onSource(rewrite, reimaginePlan),
        vary: Selection.onSource(rewrite, varyPlan),
        classify: Selection.onSource(classify)
    };
})();

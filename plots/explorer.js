// The report's explorer. bench/report/explorer.c writes its form and its data, which has the
// program's own intervals and verdicts at every stored size. Between two of those it reads on
// logarithmic axes, and says so.
"use strict";

/**
 * @typedef {"pageable" | "tuned" | "resident"} Mode
 * @typedef {[number, number, string]} TimeRow A size, its seconds and the variant.
 * @typedef {[number, number, number, string]} GainRow
 *     A size, the ends of the speed-up's interval (0 if the mode has no time), and the winner.
 * @typedef {{host: TimeRow[]} & Record<Mode, GainRow[]>} Baseline
 * @typedef {{baselines: Object<string, Baseline>} & Record<Mode, TimeRow[]>} Sweep
 * @typedef {{name: string, unit: string, hasUnknown: boolean, situations: Object<string, Sweep>}}
 *     Workload
 * @typedef {{seconds: number, variant: string, basis: string}} Time
 * @typedef {Time & {low: number, high: number, winner: string}} Candidate
 */

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(name: string) => HTMLInputElement} */
const control = (name) => /** @type {HTMLInputElement} */ (document.getElementsByName(name)[0]);
/** @type {Workload[]} */
const workloads = JSON.parse(element("measured").innerHTML);

/** @type {Record<Mode, string>} */
const labels = {
    pageable : "plain copies",
    tuned : "tuned copies",
    resident : "kept on the GPU"
};
/** @type {Object<string, string>} */
const verdicts = {
    gpu : "the GPU wins",
    cpu : "the CPU wins",
    tie : "it is a tie",
    unknown : "our port does not win, but a hand-tuned one might"
};
/** @type {Object<string, string>} */
const situations = {
    hot : "hot: calls back to back",
    cold : "cold: data in no cache",
    occasional : "occasional: after a pause",
};

const figure = new Intl.NumberFormat("en", {maximumSignificantDigits : 3}).format;
const count = new Intl.NumberFormat("en").format;

/** @type {(seconds: number) => string} */
function duration(seconds) {
    const thousands = Math.min(0, Math.max(-3, Math.floor(Math.log10(seconds / 0.9995) / 3)));
    return `${figure(seconds / 1000 ** thousands)} ${["s", "ms", "µs", "ns"][-thousands]}`;
}

/**
 * As parse_count in bench/support/quantity.c reads it. NaN for what that refuses, and for 0.
 * @type {(text: string) => number}
 */
function parseCount(text) {
    /** @type {Object<string, number>} */
    const units = {"" : 1, k : 1e3, m : 1e6, g : 1e9, ki : 2 ** 10, mi : 2 ** 20, gi : 2 ** 30};
    const typed = text.trim().toLowerCase();
    const clean = typed.replace(/^[1-9]\d{0,2}(,\d{3})+(?!\d)/, (all) => all.replace(/,/g, ""))
                      .replace(/(.)_(?=\d)| +(?![\d ])/g, "$1");
    const parts =
        /^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?:(?:\^|\*\*)(\d+))?([kmg]i?)?$/.exec(clean);
    if (!parts || /^[1-9]\d{0,2}\.\d{3}$/.test(typed))
        return NaN;
    const value = Number(parts[1]) ** Number(parts[2] || 1) * units[parts[3] || ""];
    const isWhole = Math.abs(value - Math.round(value)) <= 1e-15 * value;
    return isWhole && value >= 1 && value <= 2 ** 53 ? Math.round(value) : NaN;
}

/**
 * The rows on both sides of a size, which are the same if it has its own, and how far it lies
 * from the first towards the second.
 * @template {TimeRow | GainRow} Row
 * @param {Row[]} line
 * @param {number} size
 * @returns {[Row, Row, number] | undefined}
 */
function around(line, size) {
    const next = line.findIndex((row) => row[0] >= size);
    const above = line[next], below = line[next - 1];
    if (above && above[0] === size)
        return [ above, above, 0 ];
    return above && below &&
           [ below, above, Math.log(size / below[0]) / Math.log(above[0] / below[0]) ];
}

/** @type {(below: number, above: number, part: number) => number} */
const between = (below, above, part) => below * (above / below) ** part;
/** @type {(low: number, high: number) => string} */
const winnerOf = (low, high) => low > 1 ? "gpu" : high < 1 ? "cpu" : "tie";

/** @type {(line: TimeRow[], size: number) => Time | undefined} */
function timeAt(line, size) {
    const found = around(line, size);
    if (!found)
        return undefined;
    const [below, above, part] = found;
    return {
        seconds : between(below[1], above[1], part),
        variant : (part < 0.5 ? below : above)[2],
        basis : below === above ? "measured"
                                : `interpolated between ${count(below[0])} and ${count(above[0])}`,
    };
}

/** @type {(baseline: Baseline, mode: Mode, size: number) => Candidate | undefined} */
function candidateAt(baseline, mode, size) {
    const time = timeAt(sweep()[mode], size), found = around(baseline[mode], size);
    if (!time || !found)
        return undefined;
    const [below, above, part] = found;
    const low = between(below[1], above[1], part), high = between(below[2], above[2], part);
    const winner = below === above ? below[3] : winnerOf(low, high);
    return {
        seconds : time.seconds,
        variant : `${time.variant} kernel`,
        basis : time.basis,
        low,
        high,
        winner
    };
}

/**
 * The first call pays for the copies, and the others find the data there.
 * @type {(copied: Candidate, kept: Candidate, calls: number) => Candidate}
 */
function overCalls(copied, kept, calls) {
    /** @type {(first: number, others: number) => number} */
    const mean = (first, others) => (first + (calls - 1) * others) / calls;
    const low = 1 / mean(1 / copied.low, 1 / kept.low),
          high = 1 / mean(1 / copied.high, 1 / kept.high);
    const isMeasured = copied.basis === "measured" && kept.basis === "measured";
    return {
        seconds : mean(copied.seconds, kept.seconds),
        variant : copied.variant,
        basis : `worked out from ${isMeasured ? "measured" : "interpolated"} single calls`,
        low,
        high,
        winner : winnerOf(low, high),
    };
}

/** @type {(parent: Element, tag: string, text: string, style?: string) => HTMLElement} */
function add(parent, tag, text, style = "") {
    const child = parent.appendChild(document.createElement(tag));
    child.textContent = text;
    child.className = style;
    return child;
}

/**
 * @type {(label: string, time: Time, gain: string, parts: Object<string, number>, longest: number)
 *     => void}
 */
function addCandidate(label, time, gain, parts, longest) {
    const line = add(element("race"), "p", "");
    add(line, "b", label);
    add(line, "span", `: ${duration(time.seconds)} a call${gain} `);
    add(line, "span", `(${time.variant}; ${time.basis})`, "quiet");
    const track = add(element("race"), "div", "", "track");
    for (const [name, seconds] of Object.entries(parts)) {
        const bar = add(track, "span", "", `bar ${name}`);
        bar.style.width = `${100 * seconds / longest}%`;
        bar.title = `${name}: ${duration(seconds)}`;
    }
}

/**
 * @type {(cpu: Time, candidates: [Mode, Candidate | undefined][], kept: Candidate | undefined) =>
 *     void}
 */
function drawRace(cpu, candidates, kept) {
    const longest = Math.max(
        cpu.seconds, ...candidates.map(([, candidate ]) => candidate ? candidate.seconds : 0));
    addCandidate("CPU", cpu, "", {cpu : cpu.seconds}, longest);
    for (const [mode, candidate] of candidates) {
        if (!candidate) {
            add(element("race"), "p", `${labels[mode]}: not measured at this size`);
            continue;
        }
        const [value, low, high] =
            [ cpu.seconds / candidate.seconds, candidate.low, candidate.high ].map(figure);
        const kernel = Math.min(candidate.seconds, kept ? kept.seconds : 0);
        addCandidate(mode === "resident" ? labels[mode] : `GPU, ${labels[mode]}`, candidate,
                     `, speed-up ${value}× (${low}–${high})`,
                     {kernel, copies : candidate.seconds - kernel}, longest);
    }
}

/**
 * Tuned copies with no time still have a verdict if plain ones win, or if kept data loses.
 * @type {(candidates: [Mode, Candidate | undefined][], withoutTuned: string | undefined) => string}
 */
function verdictOf(candidates, withoutTuned) {
    const sentences = candidates.map(([ mode, candidate ]) => {
        const winner = candidate ? candidate.winner : mode === "tuned" && withoutTuned;
        const way = mode === "resident" ? "the data kept there" : labels[mode];
        if (winner === "cpu" && workload().hasUnknown)
            return `With ${way}, the CPU beats our port.`;
        return winner ? `With ${way}, ${verdicts[winner]}${candidate ? "" : " in any case"}.` : "";
    });
    return sentences.filter(Boolean).join(" ");
}

/** @type {() => Workload} */
const workload = () => workloads[Number(control("workload").value)];
/** @type {() => Sweep} */
const sweep = () => workload().situations[control("situation").value];
/** @type {(line: TimeRow[]) => string} */
const span = (line) => line.length > 1
                           ? `from ${count(line[0][0])} to ${count(line[line.length - 1][0])}`
                           : `at ${count(line[0][0])}`;

/**
 * Draws what is known, and returns what the reader should know about the rest.
 * @type {(size: number, calls: number) => string[]}
 */
function show(size, calls) {
    const threads = control("threads").value, best = sweep().baselines[0], notices = [];
    let baseline = sweep().baselines[threads];
    if (!size || !calls)
        return [ "Give a whole number from 1, such as 4096, 300k, 1e6 or 2^24." ];
    if (!timeAt(best.host, size))
        return [ `In this situation it was measured only ${span(best.host)}.` ];
    if (!timeAt(baseline.host, size)) {
        const these = threads === "1" ? "1 thread" : `${threads} threads`;
        notices.push(`With ${these} the CPU was measured only ${span(baseline.host)},`,
                     "so this shows its best thread count.");
        baseline = best;
    }
    const kept = candidateAt(baseline, "resident", size);
    if (calls > 1 && !kept)
        notices.push("Data kept on the GPU was not measured here,",
                     `so ${count(calls)} calls cannot be worked out.`,
                     "This is one call between copies, and more would favour the GPU.");
    /** @type {[Mode, Candidate | undefined][]} */
    const candidates = /** @type {Mode[]} */ (Object.keys(labels)).map((mode) => {
        const once = candidateAt(baseline, mode, size);
        return [
            mode,
            once && kept && calls > 1 && mode !== "resident" ? overCalls(once, kept, calls) : once
        ];
    });
    if (!candidates.some(([ mode, candidate ]) => candidate && mode !== "resident"))
        notices.push("Copies were not measured at this size, in this situation.");
    if (workload().hasUnknown)
        notices.push("These are our port's times. A hand-tuned one might win at the largest size.");
    drawRace(/** @type {Time} */ (timeAt(baseline.host, size)), candidates, kept);
    const stored = baseline.tuned.find((row) => row[0] === size);
    element("winner").textContent =
        (calls > 1 && kept ? `Over ${count(calls)} calls between copies: ` : "") +
        verdictOf(candidates, stored && stored[3]);
    return notices;
}

/**
 * The choice stays as it was, if it is still on offer.
 * @type {(name: string, values: string[], label: (value: string) => string) => void}
 */
function offer(name, values, label) {
    const select = control(name), chosen = select.value;
    if (select.dataset.offered === String(values))
        return;
    select.dataset.offered = String(values);
    select.textContent = "";
    for (const value of values)
        select.appendChild(new Option(label(value), value, false, value === chosen));
}

/**
 * The slider stops at the measured sizes, and the box takes any. Only the slider and a new
 * workload change what was typed.
 * @type {(changed: string) => void}
 */
function update(changed) {
    offer("situation", Object.keys(workload().situations), (name) => situations[name]);
    offer("threads", Object.keys(sweep().baselines),
          (threads) => threads === "0" ? "the best number" : threads);
    const stop = control("stop"), stops = sweep().baselines[0].host.map((row) => row[0]);
    element("unit").textContent = `Size: ${workload().unit}`;
    stop.max = String(stops.length - 1);
    const middle = stops[stops.length >> 1];
    if (changed === "workload") // at a size with every mode, if there is one
        control("size").value =
            count(stops.find((at) => at >= middle && Number.isInteger(Math.log2(at))) || middle);
    if (changed === "stop")
        control("size").value = count(stops[stop.valueAsNumber]);
    if (changed === "doublings")
        control("calls").value = count(2 ** control("doublings").valueAsNumber);
    const size = parseCount(control("size").value), calls = parseCount(control("calls").value);
    stop.valueAsNumber = stops.filter((at) => at < size).length;
    stop.setAttribute("aria-valuetext", control("size").value);
    control("doublings").value = String(Math.log2(calls || 1));
    element("race").textContent = element("winner").textContent = "";
    element("notice").textContent = show(size, calls).join(" ");
}

offer("workload", Object.keys(workloads), (index) => workloads[Number(index)].name);
update("workload");
element("explorer")
    .addEventListener("input",
                      (event) => update(/** @type {HTMLInputElement} */ (event.target).name));
// Coming back to the page, a browser restores the controls after this event, and fires no other.
addEventListener("pageshow", () => setTimeout(() => update("")));
element("explorer").hidden = false;

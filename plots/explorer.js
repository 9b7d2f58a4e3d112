// The report's explorer. It shows what was measured, or reads between two measured sizes on
// logarithmic axes and says so. bench/report/explorer.c writes its form and its data.
"use strict";

/**
 * @typedef {[number, number, number, number, string, number?, number?]} Row
 *     A size, its seconds with their interval, the variant, and the ends of the GPU's speed-up.
 * @typedef {{cpu: Object<string, Row[]>, pageable: Row[], tuned: Row[], resident: Row[]}} Sweep
 * @typedef {{name: string, unit: string, situations: Object<string, Sweep>}} Workload
 * @typedef {{seconds: number, spread: number, variant: string, basis: string, row?: Row}} Time
 *     `spread` is the logarithm of the factor by which the interval reaches either way.
 */

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(name: string) => HTMLInputElement} */
const control = (name) => /** @type {HTMLInputElement} */ (document.getElementsByName(name)[0]);
/** @type {Workload[]} */
const workloads = JSON.parse(element("measured").innerHTML);

/** @type {(value: number) => string} */
const figure = (value) => value.toLocaleString("en", {maximumSignificantDigits : 3});
/** @type {(value: number) => string} */
const count = (value) => value.toLocaleString("en");

/** @type {(seconds: number) => string} */
function duration(seconds) {
    const thousands = Math.min(0, Math.max(-3, Math.floor(Math.log10(seconds / 0.9995) / 3)));
    return `${figure(seconds / 1000 ** thousands)} ${["s", "ms", "µs", "ns"][-thousands]}`;
}

/** @type {(line: Row[], size: number) => Time | undefined} */
function read(line, size) {
    const next = line.findIndex((row) => row[0] >= size);
    const above = line[next], below = line[next - 1];
    /** @type {(row: Row) => number} */
    const spread = (row) => Math.log(row[3] / row[2]) / 2;
    if (above && above[0] === size)
        return {
            seconds : above[1],
            spread : spread(above),
            variant : above[4],
            basis : "measured",
            row : above
        };
    if (!above || !below)
        return undefined;
    const part = Math.log(size / below[0]) / Math.log(above[0] / below[0]);
    return {
        seconds : below[1] * (above[1] / below[1]) ** part,
        spread : spread(below) + part * (spread(above) - spread(below)),
        variant : (part < 0.5 ? below : above)[4],
        basis : `interpolated between ${count(below[0])} and ${count(above[0])}`,
    };
}

/**
 * The first call pays for the copies, and the others find the data there.
 * @type {(copied: Time | undefined, kept: Time | undefined, calls: number) => Time | undefined}
 */
function overCalls(copied, kept, calls) {
    if (calls === 1 || !copied)
        return copied;
    if (!kept)
        return undefined;
    const total = copied.seconds + (calls - 1) * kept.seconds, share = copied.seconds / total;
    const isMeasured = copied.row && kept.row;
    return {
        seconds : total / calls,
        spread : share * copied.spread + (1 - share) * kept.spread,
        variant : copied.variant,
        basis : `worked out from ${isMeasured ? "measured" : "interpolated"} single calls`,
    };
}

/**
 * With its interval: the program's own where it has one.
 * @type {(cpu: Time, gpu: Time, isBest: boolean) => number[]}
 */
function speedup(cpu, gpu, isBest) {
    const value = cpu.seconds / gpu.seconds, reach = Math.exp(Math.hypot(cpu.spread, gpu.spread));
    const [low, high] =
        isBest && cpu.row && gpu.row ? gpu.row.slice(5) : [ value / reach, value * reach ];
    return [ value, Number(low), Number(high) ];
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
function addRacer(label, time, gain, parts, longest) {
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

/** @type {(gain: number[]) => string} */
const winner = ([, low, high ]) => low > 1    ? "the GPU wins"
                                   : high < 1 ? "the CPU wins"
                                              : "it is a tie";

/** @type {() => Workload} */
const workload = () => workloads[Number(control("workload").value)];
/** @type {() => Sweep} */
const sweep = () => workload().situations[control("situation").value];
/** @type {() => number[]} */
const sizes = () => sweep().cpu[control("threads").value].map((row) => row[0]);

/** @type {() => void} */
function show() {
    const size = control("size").valueAsNumber, calls = control("calls").valueAsNumber;
    const threads = control("threads").value, cpu = read(sweep().cpu[threads], size);
    element("race").textContent = "";
    if (!cpu || !Number.isInteger(size) || !Number.isInteger(calls) || calls < 1) {
        element("winner").textContent =
            cpu ? "Give whole numbers, from 1."
                : `That was measured only from ${count(sizes()[0])} to ${
                      count(Math.max(...sizes()))}.`;
        return;
    }
    const plain = read(sweep().pageable, size), tuned = read(sweep().tuned, size);
    const kept = read(sweep().resident, size);
    const racers = {
        "plain copies" : overCalls(plain, kept, calls),
        "tuned copies" : overCalls(tuned, kept, calls),
        "kept on the GPU" : kept,
    };
    const longest =
        Math.max(cpu.seconds, ...Object.values(racers).map((time) => time ? time.seconds : 0));
    addRacer("CPU", cpu, "", {cpu : cpu.seconds}, longest);
    const verdicts = [];
    for (const [label, time] of Object.entries(racers)) {
        if (!time) {
            add(element("race"), "p", `${label}: not measured at this size`);
            continue;
        }
        const gain = speedup(cpu, time, threads === "0"), [ value, low, high ] = gain.map(figure);
        const kernel = Math.min(time.seconds, kept ? kept.seconds : 0);
        addRacer(label, time, `, ${value}× (${low}–${high})`,
                 {kernel, copies : time.seconds - kernel}, longest);
        if (label !== "plain copies")
            verdicts.push(`${time === kept ? "With the data kept there" : "With tuned copies"}, ${
                winner(gain)}.`);
    }
    element("winner").textContent = verdicts.join(" ");
}

/**
 * The choice stays as it was, if it is still on offer.
 * @type {(name: string, values: string[], label: (value: string) => string) => void}
 */
function offer(name, values, label) {
    const select = control(name), chosen = select.value;
    select.textContent = "";
    for (const value of values)
        select.appendChild(new Option(label(value), value, false, value === chosen));
}

/**
 * The slider stops at the measured sizes, and the box takes any between.
 * @type {(changed: string) => void}
 */
function update(changed) {
    const size = control("size"), stop = control("stop");
    offer("situation", Object.keys(workload().situations), (name) => name);
    offer("threads", Object.keys(sweep().cpu),
          (threads) => threads === "0" ? "the best number" : threads);
    const stops = sizes(), last = stops.length - 1;
    element("unit").textContent = `Size: ${workload().unit}`;
    size.min = String(stops[0]);
    size.max = String(stops[last]);
    stop.max = String(last);
    if (changed === "workload" || changed === "stop")
        size.valueAsNumber = stops[changed === "stop" ? stop.valueAsNumber : last >> 1];
    if (changed === "situation" || changed === "threads")
        size.valueAsNumber = Math.min(stops[last], Math.max(stops[0], size.valueAsNumber || 0));
    stop.valueAsNumber = stops.filter((at) => at < size.valueAsNumber).length;
    stop.setAttribute("aria-valuetext", size.value);
    if (changed === "doublings")
        control("calls").valueAsNumber = 2 ** control("doublings").valueAsNumber;
    control("doublings").value =
        String(Math.log2(Math.max(1, control("calls").valueAsNumber || 1)));
    show();
}

offer("workload", Object.keys(workloads), (index) => workloads[Number(index)].name);
update("workload");
element("explorer")
    .addEventListener("input",
                      (event) => update(/** @type {HTMLInputElement} */ (event.target).name));
element("explorer").hidden = false;

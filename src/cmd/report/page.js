/* Draws the report's page from `run`, which html.c fills in. */
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b7280"];
const OUTSIDE = "#e3e7ee", WIDTH = 1040, LEFT = run.launches.length > 1 ? 150 : 110, AXIS = 22;
const main = document.querySelector("main"), tip = document.getElementById("tip");

/* Recorded text only ever enters the page as textContent. */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${Number(value.toPrecision(3))} ${units[unit]}`;
}
const time = seconds => seconds ? scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]) : "0";
const size = bytes => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const colourName = i => i < run.colours - 1 ? run.calls[i].name : "other calls";

/* describe(x, y) gives the text to show under the pointer, or nothing. */
function canvas(parent, width, height, label, describe) {
  const element = add(parent, "canvas"), pen = element.getContext("2d");
  Object.assign(element, {width: width * 2, height: height * 2, ariaLabel: label, role: "img"});
  element.style.width = `${width}px`;
  pen.scale(2, 2);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  element.onmousemove = event => {
    const zoom = width / element.clientWidth;
    tip.textContent = describe(event.offsetX * zoom, event.offsetY * zoom) || "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  };
  element.onmouseleave = () => { tip.hidden = true; };
  return {
    box(colour, x, y, w, h, alpha = 1) {
      Object.assign(pen, {fillStyle: colour, globalAlpha: alpha}).fillRect(x, y, w, h);
    },
    text(text, x, y, textAlign) {
      Object.assign(pen, {fillStyle: "#5a6475", globalAlpha: 1, textAlign}).fillText(text, x, y);
    },
  };
}

function legend() {
  const line = add(main, "p", "", "note");
  const keys = run.calls.slice(0, run.colours).map((_, i) => [PALETTE[i], colourName(i)]);
  for (const [colour, name] of [...keys, [OUTSIDE, "outside calls"]]) {
    const key = add(line, "span", "", "key");
    add(key, "i").style.background = colour;
    key.append(name);
  }
}

/* One row for each process over an axis of time. */
function rows(title, span, paint, describe) {
  const count = run.processes.length, wide = WIDTH - LEFT;
  const high = Math.max(1, Math.min(26, Math.floor(520 / count)));
  add(main, "h2", title);
  legend();
  const draw = canvas(main, WIDTH, count * high + AXIS + 6, title, (x, y) => {
    const process = run.processes[Math.floor((y - 6) / high)];
    return process && x >= LEFT && `${process.label}: ${describe(process, (x - LEFT) / wide)}`;
  });
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(16 / high)));
  run.processes.forEach((process, row) => {
    const y = 6 + row * high, inner = high > 5 ? high - 2 : high;
    if (row % every === 0) draw.text(process.label, LEFT - 8, y + inner / 2, "right");
    paint(process, (colour, from, length, alpha) =>
      draw.box(colour, LEFT + from * wide, y, length * wide, inner, alpha));
  });
  for (let i = 0; i <= 4; i++)
    draw.text(time(span * i / 4), LEFT + wide * i / 4, count * high + 18,
              i === 0 ? "left" : i === 4 ? "right" : "center");
}

function timePerProcess() {
  const sum = parts => parts.reduce((a, b) => a + b);
  const span = Math.max(1e-9, ...run.processes.map(p => Math.max(p.wall, sum(p.parts))));
  rows("Time in each process", span, (process, bar) => {
    let at = 0;
    bar(OUTSIDE, 0, process.wall / span);
    process.parts.forEach((part, i) => { bar(PALETTE[i], at / span, part / span); at += part; });
  }, (process, share) => {
    let at = 0;
    const i = process.parts.findIndex(part => (at += part) > share * span);
    return i < 0 ? `${time(process.wall)} in all` : `${time(process.parts[i])} in ${colourName(i)}`;
  });
}

function timeline() {
  if (!run.processes.some(process => process.timeline)) {
    add(main, "h2", "Timeline");
    add(main, "p", "Record with --trace to get one.", "note");
    return;
  }
  rows("Timeline", run.wall, ({timeline: digits}, bar) => {
    bar(OUTSIDE, 0, 1);
    for (let i = 0; i < digits.length; i += 2)
      bar(PALETTE[digits[i]], i / digits.length, 2 / digits.length, digits[i + 1] / 9);
  }, ({timeline: digits}, share) => {
    const i = 2 * Math.floor(share * digits.length / 2);
    const what = digits[i + 1] > 0 ? `mostly ${colourName(Number(digits[i]))}` : "outside calls";
    return `at ${time(share * run.wall)}, ${what}`;
  });
}

/* A figure for each pair of ranks. `tell(from, to, figure)` describes one cell. */
function matrix(title, note, {launch, group, rows: cells}, colour, label, tell) {
  const count = cells.length, side = Math.max(2, Math.min(70, Math.floor(520 / count)));
  const most = Math.max(...cells.map(row => Math.max(...row)));
  const ranks = i => group > 1 ? `ranks ${i * group} to ${(i + 1) * group - 1}` : `rank ${i}`;
  add(main, "h2", run.launches.length > 1 ? `${title}, in launch ${launch}` : title);
  add(main, "p", `${note} The darkest cell is ${label(most)}.`, "note");
  const draw = canvas(main, LEFT + count * side + 20, count * side + AXIS + 6, title, (x, y) => {
    const from = Math.floor((y - AXIS) / side), to = Math.floor((x - LEFT) / side);
    return cells[from]?.[to] >= 0 && tell(ranks(from), ranks(to), label(cells[from][to]));
  });
  draw.box("#f3f5f8", LEFT, AXIS, count * side, count * side);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(30 / side)));
  cells.forEach((row, from) => {
    if (from % every === 0) {
      draw.text(`rank ${from * group}`, LEFT - 8, AXIS + (from + 0.5) * side, "right");
      draw.text(from * group, LEFT + (from + 0.5) * side, 10, "center");
    }
    row.forEach((figure, to) => figure && draw.box(colour, LEFT + to * side, AXIS + from * side,
                                                   side, side, 0.1 + 0.9 * figure / most));
  });
}

/* A click on a heading sorts by it. A column is [heading, its value in a row, how to show that]. */
function sortedTable(title, note, items, columns, most) {
  if (!items.length) return;
  add(main, "h2", title);
  add(main, "p", note, "note");
  const body = add(main, "table"), head = add(body, "tr");
  body.ariaLabel = title;
  const fill = order => {
    body.replaceChildren(head);
    for (const item of order.slice(0, most)) {
      const row = add(body, "tr");
      for (const [, value, show] of columns)
        add(row, "td", value(item) === null ? "" : (show ?? String)(value(item)), show ? "" : "text");
    }
  };
  for (const [name, value, show] of columns) {
    const before = show ? (a, b) => (b ?? -1) - (a ?? -1)
                        : (a, b) => String(a ?? "").localeCompare(b ?? "", "en", {numeric: true});
    add(add(head, "th", "", show ? "" : "text"), "button", name).onclick = () =>
      fill([...items].sort((a, b) => before(value(a), value(b))));
  }
  fill(items);
  if (items.length > most) add(main, "p", `These are the first ${most} of ${items.length}.`, "note");
}

const percent = share => `${Math.min(100, 100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

function sites() {
  sortedTable("Where it waited", "Time is summed over the processes. The late rank is the one " +
              "that the waits lead back to, if a single one stands out.", run.sites, [
    ["where", site => site.label || "unknown"],
    ["call", site => site.call],
    ...run.launches.length > 1 ? [["launch", site => site.launch, String]] : [],
    ["count", site => site.count, count => count.toLocaleString("en")],
    ["time", site => site.total_s, time],
    ["share", site => site.total_s / (run.process_time || 1), percent],
    ["late rank", site => site.late_rank, String],
    ["due to it", site => site.late_s, time],
  ], 100);
  for (const note of new Set(run.sites.map(site => site.note))) if (note) add(main, "p", note, "note");
}

function processes() {
  const cut = run.processes.some(process => process.call);
  sortedTable("Processes", "“Held others up” is the other ranks’ waiting that leads back to this one. " +
              "“Denied CPU” is time in which it was ready to run while others had the cores.",
              run.processes, [
    ["process", process => process.label],
    ["host and pid", process => `${process.host} ${process.pid}`],
    ["ran for", process => process.wall, time],
    ["waited", process => process.waited, time],
    ["held others up", process => process.caused, time],
    ["CPU", process => process.cpu, time],
    ["denied CPU", process => process.denied, time],
    ...cut ? [["last seen in", process => process.call && `${process.call} ${process.where}`]] : [],
  ], 1024);
}

const BUCKET = 8, FIRST_BUCKET = 3, BUCKETS = 34;

function histogram(cell, call) {
  const place = bucket => Math.max(0, Math.min(BUCKETS - 1, Math.round(Math.log2(bucket.below_ns)) - FIRST_BUCKET));
  const most = Math.max(...call.histogram.map(bucket => bucket.count));
  const draw = canvas(cell, BUCKET * BUCKETS, 26, `Durations of ${call.name}`, x => {
    const bucket = call.histogram.find(each => place(each) === Math.floor(x / BUCKET));
    return bucket && `${bucket.count} from ${time(bucket.below_ns / 2e9)} to ${time(bucket.below_ns / 1e9)}`;
  });
  for (const bucket of call.histogram) {
    const high = Math.max(2, 26 * bucket.count / most);
    draw.box(PALETTE[0], place(bucket) * BUCKET, 26 - high, BUCKET - 1, high);
  }
}

function table(title, calls) {
  if (!calls.length) return;
  add(main, "h2", title);
  const body = add(main, "table"), head = add(body, "tr");
  for (const name of ["name", "count", "time", "mean", "bytes"]) add(head, "th", name);
  const axis = canvas(add(head, "th"), BUCKET * BUCKETS, 20, "Durations", () => "");
  for (const seconds of [1e-6, 1e-3, 1])
    axis.text(time(seconds), (Math.log2(seconds * 1e9) - FIRST_BUCKET + 1) * BUCKET, 10, "center");
  for (const call of calls.slice(0, 100)) {
    const row = add(body, "tr"), timed = call.histogram.length;
    for (const text of [call.name, call.count.toLocaleString("en"), timed ? time(call.total_s) : "",
                        timed ? time(call.total_s / call.count) : "", call.bytes ? size(call.bytes) : ""])
      add(row, "td", text);
    histogram(add(row, "td"), call);
  }
}

add(add(main, "p", "", "note"), "code", run.command);
const count = run.processes.length;
add(main, "p", [`${count} process${count > 1 ? "es" : ""}`, time(run.wall), run.mpi.split(/[\n,]/)[0]]
  .filter(Boolean).join(" · "), "note");
for (const finding of run.findings) add(main, "p", `${finding.message} ${finding.advice}`, "finding");
for (const launch of run.launches.filter(each => each.runtime_s && each.ranks > 1))
  add(main, "p", (run.launches.length > 1 ? `Launch ${launch.launch}: load` : "Load") +
                 ` balance ${percent(launch.load_balance)} (the mean rank’s work over the busiest’s), ` +
                 `communication efficiency ${percent(launch.communication_efficiency)} ` +
                 "(the busiest rank’s work over the run time).", "note");
sites();
for (const cells of run.lateness)
  matrix("Who waited for whom", "Time for which the row’s rank waited because the column’s came last.",
         cells, PALETTE[5], time, (from, to, figure) => `${from} waited ${figure} for ${to}`);
timePerProcess();
timeline();
for (const cells of run.traffic)
  matrix("Traffic", "Point-to-point and one-sided bytes, from the row’s rank to the column’s.",
         cells, PALETTE[0], size, (from, to, figure) => `${from} to ${to}: ${figure}`);
table("Calls", run.calls);
table("Kernels (times are sampled)", run.kernels);
table("Regions", run.regions);
processes();

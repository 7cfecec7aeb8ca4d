"use strict";
// The form makes a command line, and a worker runs it. Text from a model reaches the document only
// as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Languages.

let isChinese = navigator.language.startsWith("zh");

function say(key, value) {
  return WORDS[key][Number(isChinese)].replace("{0}", () => value);
}

/** Makes `node` say this, also after a change of language. */
function saying(node, key, value = "") {
  Object.assign(node.dataset, { say: key, value });
  node.textContent = say(key, value);
  return node;
}

function translate() {
  document.documentElement.lang = isChinese ? "zh-CN" : "en";
  for (const node of document.querySelectorAll("[data-say]")) {
    node.textContent = say(node.dataset.say, node.dataset.value);
  }
  for (const field of sizeFields()) field.ariaLabel = say("sizesOf", field.dataset.input);
  byId("cut").placeholder = say("wholeModel");
}

// The worker.

const workerUrl = URL.createObjectURL(new Blob([byId("worker-source").textContent]));
let worker = new Worker(workerUrl);
let isBusy = false;
let workerHasFiles = false;
/** The files of the model, how the command names them, and what `pirkit info` has said. */
let model = null;

function restartWorker() {
  worker.terminate();
  worker = new Worker(workerUrl);
  workerHasFiles = false;
}

function setBusy(busy) {
  isBusy = busy;
  byId("convert").ariaDisabled = String(busy);
}

async function runCommand(words) {
  setBusy(true);
  const result = await new Promise((resolve) => {
    worker.onerror = ({ message }) => resolve({ failure: message });
    worker.onmessage = ({ data }) => ("written" in data ? showWritten(data.written) : resolve(data));
    worker.postMessage({ words, folder: model.folder, files: workerHasFiles ? null : model.files });
  });
  workerHasFiles = true;
  setBusy(false);
  if (!("failure" in result)) return result;
  restartWorker();
  return { status: 3, errors: result.failure };
}

// Outcomes.

function showOutcome(kind, ...children) {
  byId("outcome").querySelectorAll("a").forEach(({ href }) => URL.revokeObjectURL(href));
  byId("outcome").className = kind;
  byId("outcome").replaceChildren(...children);
}

const heading = (key, value) => saying(element("strong"), key, value);
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

function showWork(key) {
  showOutcome("", heading(key), element("progress"));
}

function showWritten(bytes) {
  const [title, bar] = byId("outcome").children;
  if (!bar) return;
  saying(title, "written", megabytes(bytes));
  Object.assign(bar, { max: Math.max(model.info.parameters.bytes, bytes), value: bytes });
}

/** A button for each flag that the command advises. */
function waysRound(advice) {
  const ways = [];
  const offer = (flag, apply) => {
    const onclick = () => {
      apply();
      convert();
    };
    ways.push(saying(element("button", { type: "button", onclick }), "apply", flag));
  };
  const cut = advice.match(/--outputs (?:'([^']*)'|(\S*[^\s.]))/);
  if (cut) offer("--outputs", () => (byId("cut").value = cut[1] ?? cut[2]));
  if (advice.includes("--narrow")) offer("--narrow", () => (byId("narrow").checked = true));
  return ways;
}

/** The command gives a cause, then an indented line for each obstacle, and then its advice. */
function showFailure(key, errors) {
  if (/out of memory|allocation failed|invalid (typed )?array (buffer )?length/i.test(errors)) {
    return showOutcome("failed", heading("tooLarge"));
  }
  const lines = errors.replaceAll(/^pirkit: (error|note): /gm, "").split("\n");
  const obstacles = lines.filter((line) => line.startsWith("  "));
  const [cause, ...advice] = lines.filter((line) => !line.startsWith("  "));
  showOutcome("failed", heading(key), element("p", {}, cause),
    element("ul", {}, ...obstacles.map((line) => element("li", {}, line.trim()))),
    ...advice.map((line) => element("p", {}, line)),
    element("div", { className: "row" }, ...(model.info ? waysRound(lines.join("\n")) : [])));
}

function showDownloads({ files, output, errors }, seconds) {
  const isModel = ({ name }) => Number(name.endsWith(`.${extension()}`));
  const links = files.toSorted((a, b) => isModel(b) - isModel(a)).map((file) => {
    const link = element("a", { className: "download", download: file.name, href: URL.createObjectURL(file) },
      saying(element("span"), "download", file.name));
    link.append(element("small", {}, `${megabytes(file.size)} MB`));
    return link;
  });
  const notes = [...errors.split("\n"), ...output.split("\n").slice(1)].filter(Boolean);
  showOutcome("done", heading("done", seconds.toFixed(2)), element("div", { className: "row" }, ...links),
    ...(files.length > 1 ? [saying(element("p"), "keepTogether")] : []),
    ...notes.map((note) => element("p", {}, note)));
}

// The model.

const sizeFields = () => [...byId("inputs").querySelectorAll("input")];
const spellSizes = (shape) => shape.map((size) => (size < 0 ? "?" : size)).join(", ");
const nmsInputs = () => model.info.nms.flatMap(({ inputs }) => inputs.map(({ name }) => name)).join(",");

function portRow({ name, type, dtype }, sizes) {
  return element("tr", {}, ...[name, dtype ?? type, sizes].map((cell) => element("td", {}, cell)));
}

function inputRow(port) {
  if (!port.shape) return portRow(port, "");
  const field = element("input", { defaultValue: spellSizes(port.shape), spellcheck: false });
  field.dataset.input = port.name;
  return portRow(port, field);
}

function showModel() {
  const { format, writer, configuration, parameters, inputs, outputs, ops } = model.info;
  const chip = (...children) => element("li", {}, ...children);
  const labels = configuration?.labels.length;
  byId("name").textContent = configuration?.name || model.source;
  byId("facts").replaceChildren(chip(format), chip(writer),
    saying(chip(), "parameters", megabytes(parameters.bytes)),
    ...(labels ? [saying(chip(), "labels", labels)] : []));
  byId("inputs").replaceChildren(...inputs.map(inputRow));
  byId("outputs").replaceChildren(...outputs.map((port) => portRow(port, spellSizes(port.shape ?? []))));
  saying(byId("op-count"), "ops", Object.values(ops).reduce((sum, count) => sum + count, 0));
  byId("ops").replaceChildren(...Object.entries(ops).map(([name, count]) =>
    chip(name.replace(/^pd_op\./, ""), element("small", {}, count))));
  byId("cut").value = "";
  byId("narrow").checked = false;
  translate();
  showSettings();
}

function setHasModel(hasModel) {
  document.body.classList.toggle("has-model", hasModel);
  byId("work").hidden = !hasModel;
  (hasModel ? byId("outcome-place") : document.querySelector("main")).append(byId("outcome"));
}

async function openModel(files) {
  if (files.length === 0) return;
  if (isBusy) restartWorker();
  model = { files, ...sourceOf(files) };
  workerHasFiles = false;
  setHasModel(false);
  if (files.reduce((sum, { file }) => sum + file.size, 0) > MOST_BYTES) {
    setBusy(false);
    return showOutcome("failed", heading("tooLarge"));
  }
  showWork("reading");
  const { status, output, errors } = await runCommand(["info", model.source, "--json"]);
  if (status !== 0) return showFailure("unreadable", errors);
  model.info = JSON.parse(output);
  showOutcome("");
  setHasModel(true);
  showModel();
  byId("name").focus();
}

// The conversion.

const extension = () => byId("target").selectedOptions[0].parentElement.dataset.extension;
const isOn = (id) => byId(id).checked && !byId(id).parentElement.hidden;

function commandWords() {
  const target = byId("target").value;
  const cut = byId("cut").value.trim();
  // The toolkits look for a model under the name that goes with its configuration.
  const stem = model.info.configuration?.files.includes("inference.yml") ? "inference" : "model";
  const sizes = sizeFields().filter(({ value, defaultValue }) => value !== defaultValue);
  return [
    "convert", model.source, `${model.folder}/${stem}.${extension()}`, ...model.flags,
    ...(target ? ["--target", target] : []),
    ...sizes.map(({ dataset, value }) => `--shape=${dataset.input}=${value.trim().split(/[\s,，]+/).join(",")}`),
    ...(cut ? [`--outputs=${cut}`] : []),
    ...(isOn("half") ? ["--fp16"] : []),
    ...(isOn("narrow") ? ["--narrow"] : []),
  ];
}

function showSettings() {
  byId("half").parentElement.hidden = extension() !== "onnx";
  // It is offered once a refusal has advised it.
  byId("narrow").parentElement.hidden = !byId("narrow").checked;
  byId("cut-nms").parentElement.hidden = !nmsInputs();
  byId("cut-nms").checked = byId("cut").value === nmsInputs();
  byId("command").textContent = ["pirkit", ...commandWords().map(shellWord)].join(" ");
  saying(byId("copy"), "copy");
}

async function convert() {
  if (isBusy) return;
  showSettings();
  showWork("converting");
  const [start, words] = [performance.now(), commandWords()];
  const result = await runCommand(words);
  if (String(words) !== String(commandWords())) return showOutcome(""); // The settings have changed since.
  if (result.status === 0) {
    showDownloads(result, (performance.now() - start) / 1000);
  } else {
    showFailure("refused", result.errors);
  }
  (byId("outcome").querySelector("a, button") ?? byId("outcome")).focus();
}

byId("work").addEventListener("submit", (event) => {
  event.preventDefault();
  convert();
});
byId("work").addEventListener("input", ({ target }) => {
  if (target.id === "cut-nms") byId("cut").value = target.checked ? nmsInputs() : "";
  if (target.id === "target") byId("narrow").checked = false;
  if (!isBusy) showOutcome("");
  showSettings();
});
byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("command"));
  await navigator.clipboard.writeText(byId("command").textContent);
  saying(byId("copy"), "copied");
});
byId("language").addEventListener("click", () => {
  isChinese = !isChinese;
  translate();
});

for (const id of ["files", "folder"]) {
  byId(`pick-${id}`).addEventListener("click", () => byId(id).click());
  byId(id).addEventListener("change", ({ target }) => {
    openModel(pickedFiles(target.files));
    target.value = "";
  });
}
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  // Chromium lets no page that was opened as a file look into a dropped folder.
  await droppedFiles(event.dataTransfer).then(openModel, () => showOutcome("failed", heading("noDrop")));
});

translate();

"use strict";
// What the user drops or picks, as a list of { path, file }, and how the command names it.

/** A browser gives a program 4 GB, which must hold the model and what is made of it. */
const MOST_BYTES = 1.5e9;

async function filesOfEntry(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const files = [];
  // A folder comes in batches, the last of which is empty.
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const inner of batch) files.push(...(await filesOfEntry(inner)));
  }
}

function pickedFiles(list) {
  return [...list].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

async function droppedFiles({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return pickedFiles(files);
  return (await Promise.all(entries.map(filesOfEntry))).flat();
}

/** `source` is the command's SRC, and `flags` name the weights where it would not find them. */
function sourceOf(files) {
  const asWord = (name) => (/^[-~]/.test(name) ? `./${name}` : name);
  const names = [...new Set(files.map(({ path }) => path.split("/")[0]))];
  const programs = names.filter((name) => /\.(json|pdmodel|pir)$|^__model__$/.test(name));
  const weights = names.filter((name) => name.endsWith(".pdiparams"));
  const name = names.length === 1 ? names[0] : programs.length === 1 ? programs[0] : ".";
  const isApart = weights.length === 1 && programs.length === 1 &&
    weights[0] !== name.replace(/(\.\w+)?$/, ".pdiparams");
  let folder = "out";
  while (names.includes(folder)) folder += "_";
  return { source: asWord(name), flags: isApart ? ["--weights", asWord(weights[0])] : [], folder };
}

/** Double quotes serve in every shell, as long as nothing in them is special in one. */
function shellWord(word) {
  if (/^[\p{L}\p{N}_./=:+-]+$/u.test(word)) return word;
  return /["$`\\!%\n]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

"use strict";
// Runs pirkit's command on files in memory. `createPirkit` comes from the compiled module.

async function startEngine(createPirkit) {
  const lines = { output: [], errors: [] };
  const module = await createPirkit({
    thisProgram: "pirkit",
    print: (line) => lines.output.push(line),
    printErr: (line) => lines.errors.push(line),
  });
  const { FS } = module;
  let onWritten = () => {};
  let inputBytes = 0;

  const write = FS.write;
  FS.write = (stream, ...rest) => {
    const count = write(stream, ...rest);
    if (!stream.tty) onWritten(count);
    return count;
  };

  // A file in memory grows by an eighth at a time, which would copy the weights eight times over.
  const { MEMFS } = FS.filesystems;
  const expand = MEMFS.expandFileStorage;
  MEMFS.expandFileStorage = (node, size) => {
    const isLarge = size > 2 ** 20 && size > (node.contents?.length ?? 0);
    expand(node, isLarge ? Math.max(size, inputBytes + 2 ** 20) : size);
  };

  const entries = (folder) => FS.readdir(folder).filter((name) => name !== "." && name !== "..");

  function remove(path) {
    if (!FS.analyzePath(path).exists) return;
    if (!FS.isDir(FS.stat(path).mode)) return FS.unlink(path);
    entries(path).forEach((name) => remove(`${path}/${name}`));
    FS.rmdir(path);
  }

  return {
    /** Each file is a relative path and its bytes. They take the place of all earlier ones. */
    open(files) {
      FS.chdir("/");
      remove("/work");
      FS.mkdir("/work");
      FS.chdir("/work");
      for (const { path, bytes } of files) {
        FS.mkdirTree(`/work/${path}`.replace(/\/[^/]*$/, ""));
        FS.writeFile(path, bytes, { canOwn: true });
      }
      inputBytes = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
    },

    /** What the command prints, and the files that it writes to `folder`, which is then removed. */
    run(words, folder, onProgress = () => {}) {
      lines.output = [];
      lines.errors = [];
      let written = 0;
      onWritten = (count) => onProgress((written += count));
      const status = module.callMain([...words]);
      onWritten = () => {};
      const files = [];
      if (folder && FS.analyzePath(folder).exists) {
        for (const name of entries(folder)) {
          const { contents, usedBytes } = FS.lookupPath(`${folder}/${name}`).node;
          files.push({ name, bytes: contents?.subarray(0, usedBytes) ?? new Uint8Array() });
        }
        remove(folder);
      }
      return { status, output: lines.output.join("\n"), errors: lines.errors.join("\n"), files };
    },
  };
}

if (typeof exports === "object") exports.startEngine = startEngine;

// Answers each message of the page once. Progress comes in between.

const engine = startEngine(createPirkit);
const PROGRESS_STEP = 2 ** 22;

async function answer({ files, words, folder }) {
  const { open, run } = await engine;
  if (files) {
    const read = [];
    open([]); // So that the model before is not held too.
    for (const { path, file } of files) {
      read.push({ path, bytes: new Uint8Array(await file.arrayBuffer()) });
    }
    open(read);
  }
  let told = 0;
  const result = run(words, folder, (written) => {
    if (written - told >= PROGRESS_STEP) postMessage({ written: (told = written) });
  });
  return { ...result, files: result.files.map(({ name, bytes }) => new File([bytes], name)) };
}

onmessage = ({ data }) =>
  answer(data).then(postMessage, (error) => postMessage({ failure: String(error?.message ?? error) }));

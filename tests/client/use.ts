// Teaches, imports and detects through the generated client. Arguments: the daemon's
// URL, a tar of annotated frames, and a frame. Prints what it got as JSON.
import { readFileSync } from "node:fs";

import * as api from "./generated";
import { client } from "./generated/client.gen";

const [baseUrl, ...paths] = process.argv.slice(2);
const [dataset, frame] = paths.map((path) => new Blob([new Uint8Array(readFileSync(path))]));
const path = { name: "generated" };
const copy = { name: "generated-copy" };
const throwOnError = true;
client.setConfig({ baseUrl });

async function main(): Promise<object> {
  await api.createModel({ path, body: { kind: "photo" }, throwOnError });
  const taught = await api.train({ path, body: dataset, throwOnError });
  const saved = await api.exportModel({ path, throwOnError });
  await api.importModel({ path: copy, body: saved.data, throwOnError });
  const found = await api.detect({ path: copy, body: frame, throwOnError });
  const inputs = [{ image: Buffer.from(await frame.arrayBuffer()).toString("base64") }];
  const json = new Blob([JSON.stringify({ inputs })]);
  const foundInJson = await api.detect({ path: copy, body: json, throwOnError });
  return { taught: taught.data, found: found.data, foundInJson: foundInJson.data };
}

main().then((got) => console.log(JSON.stringify(got)));

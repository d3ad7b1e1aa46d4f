// Teaches, imports, detects and surveys through the generated client. Arguments: the daemon's
// URL, a tar of annotated frames, a frame, and a tar of a drive. Prints what it got as JSON.
import { readFileSync } from "node:fs";

import * as api from "./generated";
import { client } from "./generated/client.gen";

const [baseUrl, ...paths] = process.argv.slice(2);
const [dataset, frame, drive] = paths.map((path) => new Blob([new Uint8Array(readFileSync(path))]));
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
  const image = Buffer.from(await frame.arrayBuffer()).toString("base64");
  const inputs: api.Inputs = { inputs: [{ image }] };
  const json = new Blob([JSON.stringify(inputs)]);
  const foundInJson = await api.detect({ path: copy, body: json, throwOnError });
  const survey = await api.survey({ path: copy, body: drive, query: { fov: 70 }, throwOnError });
  return {
    taught: taught.data,
    found: found.data,
    foundInJson: foundInJson.data,
    survey: survey.data,
  };
}

main().then((got) => console.log(JSON.stringify(got)));

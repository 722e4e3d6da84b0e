// Usage: node validate.mjs LOG.json. Each request must be one that Immich's SDK sends, and it and its reply must have the
// SDK's types.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const entry = `${process.env.NODE_PATH}/@immich/sdk/build/index.js`;
const sdk = await import(entry);

// Each operation, with the name of its body.
const OPERATIONS = {
  "GET /server/version": ["getServerVersion"],
  "POST /search/metadata": ["searchAssets", "metadataSearchDto"],
  "GET /people": ["getAllPeople"],
  "GET /assets/ID/thumbnail": ["viewAsset"],
  "PUT /assets/ID": ["updateAsset", "updateAssetDto"],
  "GET /albums": ["getAllAlbums"],
  "POST /albums": ["createAlbum", "createAlbumDto"],
  "PATCH /albums/ID": ["updateAlbumInfo", "updateAlbumDto"],
  "DELETE /albums/ID": ["deleteAlbum"],
  "PUT /albums/ID/assets": ["addAssetsToAlbum", "bulkIdsDto"],
  "DELETE /albums/ID/assets": ["removeAssetFromAlbum", "bulkIdsDto"],
  "GET /tags": ["getAllTags"],
  "PUT /tags": ["upsertTags", "tagUpsertDto"],
  "DELETE /tags/ID": ["deleteTag"],
  "PUT /tags/ID/assets": ["tagAssets", "bulkIdsDto"],
  "DELETE /tags/ID/assets": ["untagAssets", "bulkIdsDto"],
};

const lines = [
  `import type * as sdk from ${JSON.stringify(entry)};`,
  "type Plain<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;",
];
const unused = new Set(Object.keys(OPERATIONS));
for (const [at, { method, address, body, status, reply }] of JSON.parse(readFileSync(process.argv[2], "utf8")).entries()) {
  const url = new URL(address, "http://immich.invalid");
  const id = /^\/api\/(?:assets|albums|tags)\/([^/]+)/.exec(url.pathname)?.[1];
  const key = `${method} ${url.pathname.slice(4).replace(`/${id}`, "/ID")}`;
  const [name, bodyName] = OPERATIONS[key];
  unused.delete(key);
  const query = [...url.searchParams].map(([field, text]) => [field, /^(\d+|true|false)$/.test(text) ? JSON.parse(text) : text]);
  const given = { ...Object.fromEntries(query), ...(id && { id }), ...(bodyName && { [bodyName]: body }) };
  const hasArguments = sdk[name].length > 1;
  let sent;
  const fetch = async (to, request) => ((sent = [request.method ?? "GET", to]), new Response("null"));
  await sdk[name](...(hasArguments ? [given] : []), { fetch });
  assert.deepEqual(sent, [method, address]);
  if (hasArguments) lines.push(`const given${at}: Plain<Parameters<typeof sdk.${name}>[0]> = ${JSON.stringify(given)};`);
  if (status === 200 && reply !== null) lines.push(`const reply${at}: Plain<Awaited<ReturnType<typeof sdk.${name}>>> = ${JSON.stringify(reply)};`);
}
assert.deepEqual([...unused], []);
const file = `${process.argv[2]}.mts`;
writeFileSync(file, lines.join("\n"));
execFileSync("tsc", ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", file], { stdio: ["ignore", 2, 2] });

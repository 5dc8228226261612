import { contacts, sixParts } from "./support/files";
import type { Gate } from "./support/gate";
import type { Importer } from "./support/importer";
import { expect, test } from "./support/test";

const csv = sixParts.csv();

/** Starts an upload of which the bucket gets parts 1 and 2, while the other four hang. */
async function getStuck(importer: Importer, gate: Gate, path: string) {
  gate.treat = (part) => (part <= 2 ? "pass" : "hold");
  await importer.importNow(path);
  await expect.poll(() => [gate.accepted.length, gate.held]).toEqual([2, 4]);
}

async function finishesWithEachPartOnce(importer: Importer, gate: Gate) {
  await importer.sees("Import complete");
  await importer.counts({ Rows: sixParts.rows, Added: sixParts.rows });
  expect(gate.accepted.toSorted()).toEqual([1, 2, 3, 4, 5, 6]);
}

test("after a reload, other files are refused and the same one sends only what is missing", async ({
  page,
  importer,
  files,
  stack: { gate },
}) => {
  const path = await files.write("big.csv", csv);
  await getStuck(importer, gate, path);
  await page.reload();
  await expect(page.getByText("Choose the same file to go on")).toBeVisible();
  gate.treat = () => "pass";
  gate.attempted = [];

  // The first has another size. The second differs by one letter, in the second part.
  for (const other of [csv.slice(0, -100), csv.replace("contact500@", "kontact500@")]) {
    await page.reload();
    await importer.pick(await files.write("big.csv", other));
    await expect(page.getByRole("alert")).toContainText("not the file this upload began with");
  }
  expect(gate.attempted).toEqual([]);
  await expect(importer.bar("Upload")).toContainText(/21.MB of/);
  await importer.inspect("wrong-file");

  await importer.pick(path);
  await finishesWithEachPartOnce(importer, gate);
});

test("going offline pauses, and coming back goes on", async ({
  page,
  context,
  importer,
  files,
  stack: { gate },
}) => {
  await getStuck(importer, gate, await files.write("big.csv", csv));
  await context.setOffline(true);
  await expect(page.getByText("You are offline")).toBeVisible();
  await expect.poll(() => gate.held).toBe(0);
  await importer.inspect("offline");

  gate.treat = () => "pass";
  await context.setOffline(false);
  await finishesWithEachPartOnce(importer, gate);
});

test("four parts go at a time, with speed and time left, and can be paused and cancelled", async ({
  page,
  context,
  importer,
  files,
  stack: { gate },
}) => {
  const session = await context.newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", {
    offline: false,
    latency: 0,
    downloadThroughput: -1,
    uploadThroughput: 2e6,
  });
  gate.treat = () => "hold";
  await importer.pick(await files.write("Contacts March.csv", csv));
  await expect(importer.bar("Upload")).toContainText(/of 54.\d.MB · .*B\/s · .* left/);
  await expect(importer.bar("Import")).toContainText("Waiting for the file");
  await importer.inspect("uploading");
  await expect.poll(() => gate.attempted.toSorted()).toEqual([1, 2, 3, 4]);

  await importer.press("Pause");
  await expect(importer.bar("Upload")).toContainText("Paused");
  await importer.press("New import");
  await importer.sees("Unfinished imports");
  await importer.press("Contacts March.csv");
  await importer.press("Resume");
  await expect(importer.bar("Upload")).toContainText("Uploading");

  await importer.press("Cancel import");
  await page.getByRole("dialog").getByRole("button", { name: "Cancel import" }).click();
  await importer.sees("The import was cancelled");
  await expect.poll(() => gate.held).toBe(0);
});

test("a part whose URL expired, or whose connection broke, is sent again alone", async ({
  importer,
  files,
  stack: { gate },
}) => {
  gate.treat = (part, attempt) => (attempt === 1 && ({ 2: "expire", 5: "cut" } as const)[part]) || "pass";
  await importer.importNow(await files.write("big.csv", csv));
  await finishesWithEachPartOnce(importer, gate);
  expect(gate.refusals.join()).toContain("expired");
  expect(gate.attempted.toSorted()).toEqual([1, 2, 2, 3, 4, 5, 5, 6]);
});

test("once the file is uploaded, the second bar follows the import and the tab can close", async ({
  page,
  importer,
  files,
  stack,
  tenant,
}) => {
  // The application's lock holds the import at its first batch.
  const application = await stack.database.connect();
  try {
    await application.query("BEGIN; LOCK contacts IN SHARE MODE");
    await importer.importNow(await files.write("contacts.csv", contacts(50)));
    await expect(importer.bar("Upload")).toContainText("Uploaded");
    await expect(importer.bar("Import")).toContainText(/Saving rows.*0 of 50 rows/);
    await expect(page.getByText("You can close this tab")).toBeVisible();
    await importer.inspect("saving");
    await page.close();
  } finally {
    application.release(true);
  }
  await expect
    .poll(() => tenant.query("SELECT count(*)::int FROM contacts WHERE tenant_id = $1"))
    .toEqual([[50]]);
});

test("mistakes in the bucket's CORS rules are named", async ({
  page,
  importer,
  files,
  stack: { gate, url },
}) => {
  gate.hidden = /^access-control-/;
  await importer.importNow(await files.write("contacts.csv", contacts(5)));
  await expect(page.getByRole("alert")).toContainText(`allow PUT from ${url} in the bucket's CORS rules`);
  await importer.inspect("cors");

  gate.hidden = /^access-control-expose-headers/;
  await importer.press("Try again");
  await expect(page.getByRole("alert")).toContainText("expose the ETag header in the bucket's CORS rules");

  gate.hidden = undefined;
  await importer.press("Try again");
  await importer.sees("Import complete");
});

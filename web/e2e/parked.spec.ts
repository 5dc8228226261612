import { expect, test } from "./support/test";

test("a parked import says why, and only an operator can continue it", async ({
  page,
  importer,
  files,
  stack,
  tenant,
}) => {
  await page.getByLabel("What are you importing?").selectOption("Staff");
  await importer.importNow(await files.write("denied.csv", "Code,Name\nDENIED,Emma Müller\n"));
  await expect(page.getByText("403")).toBeVisible();
  await expect(importer.button("Continue the import")).toHaveCount(0);
  expect(await stack.staff()).not.toHaveProperty("DENIED");

  await page.goto(`${stack.url}/#token=${await tenant.token("linh", "operator")}&view=history`);
  await importer.press("denied.csv");
  await expect(importer.button("Continue the import")).toBeVisible();
  await importer.inspect("parked");
  await importer.press("Continue the import");
  await importer.sees("Import complete");
  await importer.counts({ Rows: 1, Added: 1 });
  expect((await stack.staff()).DENIED).toHaveLength(1);
});

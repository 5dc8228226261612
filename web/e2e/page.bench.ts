import type { Page } from "@playwright/test";
import { expect, test } from "./support/test";

/** Returns a function that gives the longest main-thread task since this call. Those under 50 ms count as 0. */
async function watchTasks(page: Page) {
  const durations = await page.evaluateHandle(() => {
    const seen: number[] = [0];
    new PerformanceObserver((list) => seen.push(...list.getEntries().map((task) => task.duration))).observe({
      type: "longtask",
    });
    return seen;
  });
  return () => durations.evaluate((seen) => Math.max(...seen));
}

const describe = (longest: number) => `longest main-thread task: ${longest || "under 50"} ms`;

for (const previewed of [false, true]) {
  test(`a million-row workbook, ${previewed ? "with" : "without"} a preview`, async ({
    page,
    importer,
    files,
    stack,
  }) => {
    const { path, valid, invalid } = await files.customers("million.xlsx", 1_000_000, 0.01);
    await stack.database.query("TRUNCATE customers");
    await page.getByLabel("What are you importing?").selectOption("Customers");
    if (!previewed) await importer.skipPreview();
    const longestTask = await watchTasks(page);

    await importer.drop(path);
    if (previewed) {
      await importer.appears(".sl-table");
      await page.locator(".sl-footer > .sl-primary").click();
    }
    await importer.appears(".sl-details");
    await importer.appears(".sl-error-reason");
    const longest = await longestTask();

    console.log(describe(longest));
    await importer.counts({ Rows: 1_000_000, Added: valid, Invalid: invalid });
    expect(longest).toBeLessThanOrEqual(100);
  });
}

test("scrolling through 300,000 errors", async ({ page, importer, files }) => {
  await page.getByLabel("What are you importing?").selectOption("Customers");
  await importer.importNow((await files.customers("all-wrong.csv", 300_000, 1)).path);
  await expect(page.getByRole("cell", { name: "2", exact: true })).toBeVisible();
  const scroller = page.locator(".sl-error-scroller");
  await scroller.scrollIntoViewIfNeeded();
  const longestTask = await watchTasks(page);

  // Five seconds of a fast wheel, with a drag of the scrollbar after each.
  const frames = await scroller.evaluate(async (list) => {
    const times: number[] = [];
    for (let frame = 1; frame <= 300; frame++) {
      list.scrollTop += frame % 60 === 0 ? list.scrollHeight / 6 : 60;
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - (times[index] ?? 0));
  });
  const longest = await longestTask();

  const at = (share: number) =>
    frames.toSorted((a, b) => a - b)[Math.floor(frames.length * share)]?.toFixed(0) ?? "";
  console.log(`frames: median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms; ${describe(longest)}`);
  expect(longest).toBeLessThanOrEqual(100);
});

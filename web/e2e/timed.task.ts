import { test } from "@playwright/test";
import { Importer } from "./support/importer";

/** What the Go benchmark asks of the page: see bench/interfaces.go. */
interface Task {
  token: string;
  file?: string;
  type?: string;
  atomic?: boolean;
  preview?: boolean;
  importId?: string;
  report?: string;
}

const task = JSON.parse(process.env.BENCH_TASK ?? "") as Task;
const [previewShown, receiptShown] = [".sl-footer > .sl-primary:has(.lucide-check)", ".sl-details"];

/** Each of these sets the page up, and returns the part that a person waits for. */
async function importing(importer: Importer, file: string) {
  const { page } = importer;
  await page.getByLabel("What are you importing?").selectOption({ value: task.type ?? "" });
  if (!task.preview) await importer.skipPreview();
  if (task.atomic) await page.getByText("Save nothing unless every row is right").click();
  return async () => {
    await importer.drop(file);
    await importer.appears(task.preview ? previewShown : receiptShown);
  };
}

async function reporting(importer: Importer, path: string) {
  await importer.page.locator(`${receiptShown} summary`).click();
  return async () => {
    const started = importer.page.waitForEvent("download", { timeout: 600_000 });
    await importer.press(`All rows (${path.endsWith(".csv") ? "CSV" : "Excel"})`);
    await (await started).saveAs(path);
  };
}

async function undoing(importer: Importer) {
  await importer.appears(receiptShown);
  return async () => {
    await importer.press("Undo");
    await importer.appears(previewShown);
    await importer.press("Approve and undo");
    await importer.appears(receiptShown);
  };
}

test("the benchmark's task", async ({ page }) => {
  const importer = new Importer(page);
  await page.goto(`${process.env.BENCH_URL ?? ""}/#token=${task.token}&view=${task.importId ?? "new"}`, {
    waitUntil: "networkidle",
  });
  const { file, report } = task;
  const work = await (file
    ? importing(importer, file)
    : report
      ? reporting(importer, report)
      : undoing(importer));

  const began = performance.now();
  await work();
  const took = performance.now() - began;

  console.log(`import ${page.url().split("view=")[1] ?? ""} took ${took.toFixed(0)}ms`);
});

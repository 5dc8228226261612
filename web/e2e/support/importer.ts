import { readFile } from "node:fs/promises";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, type Request } from "@playwright/test";

const desktop = { width: 1200, height: 860 };
const phone = { width: 375, height: 740 };

/** The importer, as a user works it. */
export class Importer {
  /** The calls that have not been answered, streams apart. */
  readonly #calls = new Set<Request>();

  constructor(readonly page: Page) {
    page.on("request", (request) => {
      if (/\/(Get|List|Summarize)\w+$/.test(request.url())) this.#calls.add(request);
    });
    page.on("requestfinished", (request) => this.#calls.delete(request));
    page.on("requestfailed", (request) => this.#calls.delete(request));
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  bar(name: "Upload" | "Import") {
    return this.page.getByRole("progressbar", { name });
  }

  async press(name: string | RegExp) {
    await this.button(name).click();
  }

  async pick(path: string, button = "Choose a file") {
    const chooser = this.page.waitForEvent("filechooser");
    await this.press(button);
    await (await chooser).setFiles(path);
  }

  /** Drags a file from the desktop, which Playwright itself cannot do. */
  async drop(path: string) {
    const box = await this.page.getByText("Drop your file here").boundingBox();
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", {
        type,
        x: (box?.x ?? 0) + 5,
        y: (box?.y ?? 0) + 5,
        data,
      });
    }
  }

  async skipPreview() {
    await this.page.getByText("Show me the changes before saving").click();
  }

  /** Imports a file with no preview, from the first screen. */
  async importNow(path: string) {
    await this.skipPreview();
    await this.pick(path);
  }

  async download(button: string) {
    const started = this.page.waitForEvent("download");
    await this.press(button);
    const download = await started;
    return { name: download.suggestedFilename(), content: await readFile(await download.path()) };
  }

  /** For benchmarks: Playwright's own searches run on the main thread and back off. A selector and a timer do neither. */
  async appears(selector: string) {
    await this.page.waitForFunction((wanted) => document.querySelector(wanted), selector, {
      polling: 25,
      timeout: 600_000,
    });
  }

  async sees(heading: string) {
    await expect(this.page.getByRole("heading", { name: heading, exact: true })).toBeVisible();
  }

  /** Waits until the tiles show exactly these counts. */
  async counts(expected: Record<string, number>) {
    const tiles = Object.entries(expected).map(([name, count]) => name + count.toLocaleString("en"));
    await expect(this.page.locator(".sl-counts > div")).toHaveText(tiles);
  }

  /** Checks the screen's accessibility and that it fits a phone. With SCREENSHOTS set, saves it in every guise. */
  async inspect(name: string) {
    const { page } = this;
    const settled = () => expect(page.getByText(/^(Loading|Đang tải)…$/)).toHaveCount(0);
    const save = async (guise: string) => {
      await settled();
      const folder = process.env.SCREENSHOTS;
      if (folder)
        await page.screenshot({
          path: `${folder}/${name}.${guise}.png`,
          fullPage: !(await page.getByRole("dialog").isVisible()),
        });
    };
    const audit = async (axe: AxeBuilder) => {
      const { violations } = await axe.setLegacyMode().analyze();
      expect
        .soft(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${id}: ${html}`)))
        .toEqual([]);
    };
    const speak = async (language: string) => {
      if (!process.env.SCREENSHOTS) return;
      await page.locator("header select").first().selectOption(language, { force: true });
      await expect(page.locator("html")).toHaveAttribute("lang", language);
      // The server's sentences are asked for again.
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await expect.poll(() => this.#calls.size).toBe(0);
    };

    await save("light");
    await audit(new AxeBuilder({ page }));

    await speak("vi");
    await page.emulateMedia({ colorScheme: "dark" });
    await expect(page.locator(".sluice").last()).toHaveAttribute("data-theme", "dark");
    await save("dark");
    await audit(new AxeBuilder({ page }).withRules("color-contrast"));

    await page.emulateMedia({ colorScheme: "light" });
    await page.setViewportSize(phone);
    await save("phone");
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(phone.width);
    await page.setViewportSize(desktop);
    await speak("en");
  }
}

import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    locale: "en-US",
    viewport: { width: 1200, height: 860 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromium,
      // A name for loopback that, unlike localhost, is not a secure context.
      args: ["--host-resolver-rules=MAP app.test 127.0.0.1", "--no-proxy-server"],
    },
  },
  projects: [
    { name: "browser", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "*.bench.ts", timeout: 900_000, expect: { timeout: 600_000 } },
    { name: "task", testMatch: "*.task.ts", timeout: 900_000 },
  ],
});

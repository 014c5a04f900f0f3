import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

/** CHROMIUM names a browser that is not on the PATH. */
const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const quiet = ["background-networking", "component-update", "sync", "quic", "gpu"];

export default defineConfig({
  testDir: "tests",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 90_000 },
  reporter: "list",
  use: { launchOptions: { executablePath, args: quiet.map((x) => `--disable-${x}`) } },
});

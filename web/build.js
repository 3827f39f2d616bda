// `node build.js [server FOLDER]` bundles the page into dist/, which is checked in, and which `fox view` embeds.
// `node build.js playground [FOLDER]` makes a folder that any static host can serve.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const web = dirname(fileURLToPath(import.meta.url));
const root = dirname(web);

/**
 * @param {string} folder
 * @param {"server" | "worker"} engine
 */
function bundle(folder, engine) {
  const entryPoints = [
    { in: "src/main.ts", out: "fox" },
    { in: "src/style/fox.css", out: "fox" },
    ...(engine === "worker" ? [{ in: "src/worker.ts", out: "worker" }] : []),
  ];
  mkdirSync(folder, { recursive: true });
  const { metafile } = buildSync({
    entryPoints,
    absWorkingDir: web,
    outdir: folder,
    bundle: true,
    minify: true,
    target: "es2023",
    metafile: true,
  });
  const page = readFileSync(join(web, "src/index.html"), "utf8");
  writeFileSync(join(folder, "index.html"), page.replace('"server"', `"${engine}"`));
  copyFileSync(join(web, "src/icon.svg"), join(folder, "icon.svg"));
  writeFileSync(join(folder, "licences.txt"), licences(Object.keys(metafile.inputs)));
}

/**
 * @param {string[]} inputs
 * @returns {string}
 */
function licences(inputs) {
  const packages = inputs.flatMap(
    (path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [...new Set(packages)].sort().map((path) => {
    const text = readFileSync(join(web, path, "LICENSE"), "utf8");
    return `${path.replace("node_modules/", "")}\n\n${text}`;
  });
  return ["fox.js holds these packages.\n", ...notices].join("\n");
}

/** @param {string} folder */
function playground(folder) {
  const [profile, target] = ["playground", "wasm32-unknown-unknown"];
  const build = [
    "rustc",
    "--locked",
    "-p",
    "fox-playground",
    "--profile",
    profile,
    "--target",
    target,
  ];
  // The compilers recurse as deep as a program nests.
  const stack = ["--", "-C", `link-arg=-zstack-size=${16 << 20}`];
  execFileSync("cargo", [...build, ...stack], { cwd: root, stdio: "inherit" });
  bundle(folder, "worker");
  const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", target, profile);
  copyFileSync(join(built, "fox_playground.wasm"), join(folder, "fox.wasm"));
  console.log(`The playground is in ${folder}`);
}

const [what, folder] = process.argv.slice(2);
if (what === "playground") {
  playground(
    folder ? resolve(process.env.INIT_CWD ?? ".", folder) : join(root, "target/playground-site"),
  );
} else {
  bundle(resolve(web, folder ?? "dist"), "server");
}

// Prints, as JSON, each named export of the repository in the working directory and the files that use it, as the
// TypeScript compiler sees them. It links workspace packages into node_modules, so run it in a copy.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

const top = fs.realpathSync(".");
const tracked = execFileSync("git", ["ls-files", "-z"], { encoding: "utf8", maxBuffer: 1 << 28 }).split("\0");
const isFile = (/** @type {string} */ file) => fs.lstatSync(file).isFile();
const files = tracked.filter((file) => /\.[cm]?[jt]sx?$/.test(file) && isFile(file));

function linkPackages() {
  for (const manifest of tracked.filter((file) => file.endsWith("/package.json"))) {
    const name = ts.readConfigFile(manifest, ts.sys.readFile).config?.name;
    const link = path.join(top, "node_modules", String(name));
    if (name && !fs.existsSync(link)) {
      fs.mkdirSync(path.dirname(link), { recursive: true });
      fs.symlinkSync(path.join(top, path.dirname(manifest)), link);
    }
  }
}

/** @type {ts.CompilerOptions} */
const defaults = {
  allowJs: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  lib: ["lib.esnext.d.ts"],
  target: ts.ScriptTarget.ESNext,
  types: [],
};

/** @type {Map<string, ts.CompilerOptions>} */
const configs = new Map();

/** The options of the nearest tsconfig, which decide how a file's imports resolve. @param {string} file */
function optionsOf(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!config?.startsWith(top)) return defaults;
  let options = configs.get(config);
  if (!options) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    options = { ...defaults, ...ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options, allowJs: true };
    configs.set(config, options);
  }
  return options;
}

linkPackages();
/** @type {ts.CompilerHost} */
const host = ts.createCompilerHost(defaults, true);
host.resolveModuleNameLiterals = (literals, from) =>
  literals.map((literal) => ts.resolveModuleName(literal.text, from, optionsOf(from), host));
const parsed = new Map();
const parse = host.getSourceFile;
host.getSourceFile = (file, ...rest) => parsed.get(file) ?? parsed.set(file, parse(file, ...rest)).get(file);

// Each tsconfig gets a program of its own, so that one project's ambient modules do not hide another's imports.
const projects = [...new Set(files.map((file) => optionsOf(path.join(top, file))))].map((options) => {
  const roots = files.map((file) => path.join(top, file)).filter((file) => optionsOf(file) === options);
  const program = ts.createProgram(roots, defaults, host);
  return { checker: program.getTypeChecker(), sources: roots.flatMap((root) => program.getSourceFile(root) ?? []) };
});

/**
 * The declaration behind any imports and re-exports.
 * @param {ts.TypeChecker} checker
 * @param {ts.Symbol | undefined} symbol
 */
function declarationOf(checker, symbol) {
  const target = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return target?.declarations?.[0];
}

/**
 * @param {ts.TypeChecker} checker
 * @param {ts.Identifier} name
 */
function symbolOf(checker, name) {
  const { parent } = name;
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent)) {
    return checker.getTypeAtLocation(parent.parent).getProperty((parent.propertyName ?? name).getText());
  }
  return checker.getSymbolAtLocation(name);
}

/** @type {Map<ts.Node | undefined, {path: string, name: string, users: Set<string>}>} */
const exported = new Map();
for (const { checker, sources } of projects) {
  for (const source of sources) {
    const module = checker.getSymbolAtLocation(source);
    for (const symbol of module ? checker.getExportsOfModule(module) : []) {
      const declaration = declarationOf(checker, symbol);
      // A default export has no name to change.
      if (declaration?.getSourceFile() === source && symbol.name !== "default") {
        exported.set(declaration, { path: path.relative(top, source.fileName), name: symbol.name, users: new Set() });
      }
    }
  }
}

const names = new Set([...exported.values()].map(({ name }) => name));
for (const { checker, sources } of projects) {
  for (const source of sources) {
    const file = path.relative(top, source.fileName);
    /** @param {ts.Node} node */
    const visit = (node) => {
      // Asking about every property would check every expression, so only those that could be an export are asked.
      if (ts.isIdentifier(node) && (!ts.isPropertyAccessExpression(node.parent) || names.has(node.text))) {
        const used = exported.get(declarationOf(checker, symbolOf(checker, node)));
        if (used && used.path !== file) used.users.add(file);
      }
      ts.forEachChild(node, visit);
    };
    visit(source);
  }
}

const exports = [...exported.values()].map((found) => ({ ...found, users: [...found.users] }));
console.log(JSON.stringify({ files, exports }));

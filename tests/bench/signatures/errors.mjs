// Reads lines of JSON, each naming a file of declarations and its users in the working directory, and answers each with
// a line of their errors. `Compiler` in labels.rs says what the answer means.
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const top = fs.realpathSync(".");
const UNRESOLVED = new Set([2304, 2305, 2307, 2459, 2460, 2552, 2614, 2694, 2724]);
const UNTYPED = new Set([2347, 7006, 7019, 7031]);

/** These let any project be read without its dependencies, its build, or the compiler that it had at the time. */
const overrides = /** @type {ts.CompilerOptions} */ ({
  allowImportingTsExtensions: true,
  composite: false,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  noUnusedLocals: false,
  noUnusedParameters: false,
  skipLibCheck: false,
  target: ts.ScriptTarget.ESNext,
  typeRoots: [fileURLToPath(new URL("node_modules/@types", import.meta.url))],
  types: ["node"],
});

/** @type {Map<string, ts.SourceFile>} */
const parsed = new Map();

/** The tsconfigs of the present tree. @type {Map<string, ts.ParsedCommandLine | undefined>} */
const projects = new Map();

/** @param {string} config */
function projectOf(config) {
  const reader = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  if (!projects.has(config)) projects.set(config, ts.getParsedCommandLineOfConfigFile(config, {}, reader));
  return projects.get(config);
}

/**
 * A program of `roots`, with the options and the ambient declarations of their tsconfig.
 * @param {string | undefined} config
 * @param {string[]} roots
 */
function programOf(config, roots) {
  const project = config ? projectOf(config) : undefined;
  const options = { jsx: ts.JsxEmit.Preserve, strict: !project, ...project?.options, ...overrides };
  const host = ts.createCompilerHost(options);
  host.getSourceFile = (file, version) => {
    const text = host.readFile(file);
    if (text === undefined) return undefined;
    if (parsed.get(file)?.text !== text) parsed.set(file, ts.createSourceFile(file, text, version));
    return parsed.get(file);
  };
  const ambient = project?.fileNames.filter((file) => file.endsWith(".d.ts")) ?? [];
  return ts.createProgram([...roots, ...ambient], options, host);
}

/** The nearest tsconfig, or the one among its references that holds the file. @param {string} file */
function configOf(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!config?.startsWith(top)) return undefined;
  const references = projectOf(config)?.projectReferences?.map(ts.resolveProjectReferencePath);
  return references?.find((reference) => projectOf(reference)?.fileNames.includes(file)) ?? config;
}

/**
 * Whether `user` imports something that `file` declares, through any re-exports.
 * @param {ts.TypeChecker} checker
 * @param {ts.SourceFile} user
 * @param {string} file
 */
function importsFrom(checker, user, file) {
  return checker.getSymbolsInScope(user, ts.SymbolFlags.Alias).some((alias) => {
    const target = checker.getAliasedSymbol(alias);
    return target.declarations?.some((declaration) => declaration.getSourceFile().fileName === file);
  });
}

/**
 * @param {ts.Program} program
 * @param {ts.SourceFile} source
 */
function errorsOf(program, source) {
  return program.getSemanticDiagnostics(source).map(({ code, start, messageText }) => {
    const { line, character } = source.getLineAndCharacterOfPosition(start ?? 0);
    const kind = UNRESOLVED.has(code) ? "unresolved" : UNTYPED.has(code) ? "untyped" : "other";
    const words = ts.flattenDiagnosticMessageText(messageText, "\n").replace(/\s+/g, " ");
    const message = `TS${code} ${words.slice(0, 400)}`;
    return { line: line + 1, column: character + 1, kind, message };
  });
}

/**
 * All that is asked of the file of declarations, and far cheaper than checking it: the names that it imports in vain.
 * @param {ts.TypeChecker} checker
 * @param {ts.SourceFile} source
 */
function unknownImports(checker, source) {
  const aliases = checker.getSymbolsInScope(source, ts.SymbolFlags.Alias);
  const unknown = aliases.filter((alias) => checker.isUnknownSymbol(checker.getAliasedSymbol(alias)));
  return unknown.map(({ name, declarations }) => {
    const from = ts.findAncestor(declarations?.[0], ts.isImportDeclaration)?.moduleSpecifier;
    const isPackage = from && !/^.\./.test(from.getText()) && !checker.getSymbolAtLocation(from);
    return { line: 0, column: 0, kind: isPackage ? "uninstalled" : "unresolved", message: name };
  });
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  /** @type {{file: string, users: string[]}} */
  const asked = JSON.parse(line);
  projects.clear();
  const file = path.join(top, asked.file);
  const files = [file, ...asked.users.map((user) => path.join(top, user))];
  /** @type {Record<string, ReturnType<typeof errorsOf>>} */
  const answer = {};
  for (const config of new Set(files.map(configOf))) {
    const roots = files.filter((root) => configOf(root) === config);
    const program = programOf(config, roots);
    for (const source of roots.flatMap((root) => program.getSourceFile(root) ?? [])) {
      if (source.fileName === file) {
        answer[asked.file] = unknownImports(program.getTypeChecker(), source);
      } else if (importsFrom(program.getTypeChecker(), source, file)) {
        answer[path.relative(top, source.fileName)] = errorsOf(program, source);
      }
    }
  }
  console.log(JSON.stringify(answer));
}

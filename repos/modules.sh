#!/bin/sh
# `modules`: a TypeScript workspace with nothing installed, which reaches its exports in every way that a module can.
# Several files export the same names, so that matching by name alone gives false alarms.
set -eu
git init -q modules
cd modules
file() {
    mkdir -p "$(dirname "$1")"
    path=$1
    shift
    printf '%s\n' "$@" >"$path"
}
file package.json '{"private": true, "workspaces": ["packages/*"]}'
file packages/core/package.json '{"name": "@shop/core", "exports": {' \
    '".": {"browser": "./src/decoy.ts", "import": "./src/index.ts"}, "./parts/*": "./src/parts/*.ts"}}'
file packages/core/src/index.ts 'export * from "./parts/index.js";' 'export * as money from "./money";' \
    'export { format as formatMoney } from "./money";'
file packages/core/src/parts/index.ts 'export * from "./user";' 'export * from "./order";' 'export * from "..";'
file packages/core/src/parts/user.ts 'export interface User { name: string }' \
    'export function createUser(name: string): User { return { name }; }' 'const limit = 3;' 'export { limit };'
file packages/core/src/parts/order.ts 'import type { User } from "./user.js";' \
    'export class Order { constructor(public by: User) {} }' 'export enum State { Open }'
file packages/core/src/money.ts 'export const format = (cents: number) => cents / 100;' 'export type Cents = number;'
file packages/core/src/decoy.ts 'export function createUser() {}' 'export const format = 1, limit = 2;'
file packages/web/package.json '{"name": "@shop/web", "imports": {"#view": "./src/view.tsx"}}'
file packages/web/tsconfig.json '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}'
file packages/web/src/view.tsx 'import * as core from "@shop/core";' \
    'export const View = (props: { user: core.User }) => <b>{core.money.format(1)}</b>;'
file packages/web/src/page.tsx 'import { View as Page } from "@/view";' 'import { formatMoney, Order } from "@shop/core";' \
    'export function render() { return [<Page user={{ name: "" }} />, formatMoney(1), Order]; }'
file packages/web/src/lazy.mts 'const { createUser } = await import("@shop/core/parts/user");' \
    'export const loaded = import("#view").then((view) => [view.View, createUser]);' \
    'export type Price = import("@shop/core").money.Cents;'
file packages/web/src/other.ts 'import { createUser, format } from "../../core/src/decoy";' \
    '// State and limit are only words here.' 'export const words = [createUser, format, "Order"];'
file tools/sum.cjs 'exports.sum = (a, b) => a + b;' 'module.exports.limit = 9;'
file tools/report.cjs 'const { sum } = require("./sum.cjs");' 'const all = require("./sum.cjs");' 'sum(all.limit, 1);'
git add .
git commit -qm 'Start the modules'

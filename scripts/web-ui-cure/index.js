/** DSH's PyPI build packs the directory picker where its workspace controller cannot find it. */
import module from 'node:module'
import { basename } from 'node:path'

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const PACKED_AT = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/node_modules/${PICKER}/lib/index.js`

export const inject = ['loader', 'workspaceRegistry']

/** @param {any} ctx */
export async function apply(ctx) {
  /** @type {(specifier: string, context: { parentURL?: string }, next: Function) => object} */
  const resolve = (specifier, context, next) => {
    const isLost = specifier === PICKER && context.parentURL?.includes('workspace-controller')
    return isLost
      ? { url: PACKED_AT, format: 'module', shortCircuit: true }
      : next(specifier, context)
  }
  // DSH's Node is newer than our type definitions.
  Reflect.get(module, 'registerHooks')({ resolve })
  await ctx.loader.create({ name: '@deepseek-ai/dsh-api-workspace-controller' })
  // A chat needs a workspace, and this saves choosing one.
  await ctx.workspaceRegistry.create(process.cwd(), basename(process.cwd()))
}

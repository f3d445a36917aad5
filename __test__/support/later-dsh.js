/** A stand-in for DSH 0.2.3, in the shapes that its upgrade guides give. */
import { register } from 'node:module'

const PACKAGES = {
  '@deepseek-ai/schemastery': `
    const z = new Proxy({}, { get: () => () => z })
    export default z`,
  '@deepseek-ai/dsh-web': `
    export class WebError extends Error {
      constructor(message, code) { super(message); this.code = code }
    }`,
  '@deepseek-ai/dsh-llm': `
    export class LlmAdapter {}
    export class LlmError extends Error {
      static fromFailure(failure) { return Object.assign(new this(failure.message), { failure }) }
    }`,
}
const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`
const urls = Object.entries(PACKAGES).map(([name, source]) => [name, asModule(source)])
register(
  asModule(`
    const urls = new Map(${JSON.stringify(urls)})
    export const resolve = (name, context, next) => next(urls.get(name) ?? name, context)`),
)

export async function mountInLaterDsh(t, config, more) {
  const host = { tools: new Map(), routes: new Map() }
  const services = {
    agents: { get: (id) => ({ id, session: { header: {}, deriveMessages: () => [] } }) },
    // Only the root's entries can be looked up, and nothing can be listed.
    tools: {
      get: (name) => (name === 'run_code' ? { name, passthrough: true } : undefined),
      register: (tool) => (host.tools.set(tool.name, tool), () => {}),
    },
    web: {
      fetchProviderEnv: 'uplink',
      searchProviderEnv: 'tavily',
      registerFetchProvider: (provider) => (host.fetch = provider),
      registerSearchProvider: (provider) => (host.search = provider),
    },
    llm: { registerAdapter: (_, adapter) => void (host.adapter = adapter) },
    connection: { fetch: { register: ({ path, fetch }) => host.routes.set(path, fetch) } },
    ...more,
  }
  const ctx = {
    ...services,
    get: (name) => services[name],
    inject: (names, mount) => names.every((name) => name in services) && mount(ctx),
    on: () => () => {},
    emit() {},
    effect(start) {
      const stop = start()
      t.after(() => stop())
    },
  }
  const { apply } = await import('../../index.js')
  apply(ctx, config)
  return host
}

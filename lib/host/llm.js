/** The `jiuwen` model provider. */
import { claim, dshLlm, throwLlmError, warn } from './errors.js'

/** A turn has side effects, so DSH must never repeat one by itself. */
const NEVER_RETRY = { mode: 'normal', maxRetries: 0, retryableCodes: [], initialDelayMs: 500, maxDelayMs: 10_000, jitterRatio: 0 }

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 */
export function mountLlm(ctx, engine) {
  if (!dshLlm?.LlmAdapter) return warn('The model provider "jiuwen" was not registered: the host has no LlmAdapter.')
  const { isAgentLoopRequest } = dshLlm

  class JiuwenAdapter extends dshLlm.LlmAdapter {
    /** @param {string} id */
    providerInfo(id) {
      return { id, name: 'JiuwenSwarm' }
    }

    providerRetryPolicy() {
      return NEVER_RETRY
    }

    async listModels() {
      return engine.models()
    }

    /**
     * @param {string} provider
     * @param {string} id
     */
    async resolveModel(provider, id) {
      return engine.models().find((model) => model.id === id) ?? { provider, id, name: id }
    }

    /** @param {Dsh.LlmRequest} request */
    async *stream(request) {
      const { sessionId, model, purpose, system, messages, signal } = request
      const session = ctx.get('agents')?.get(sessionId)?.session
      const cwd = session && (ctx.get('workingDirectory')?.get(session) ?? session.header?.cwd)
      const isSideCall = isAgentLoopRequest?.(request) === false
      try {
        yield* engine.chat({ sessionId, model, purpose, system, messages, cwd, isSideCall }, { signal, fromHost: true })
      } catch (error) {
        throwLlmError(error)
      }
    }
  }

  const registration = claim('The model provider "jiuwen"', () => ctx.llm.registerAdapter(['jiuwen'], new JiuwenAdapter()))
  ctx.effect(() => {
    // Tells the model picker to list the models again.
    const announce = () => registration?.replace?.(['jiuwen'])
    engine.onConfigured.add(announce)
    return () => engine.onConfigured.delete(announce)
  })
}

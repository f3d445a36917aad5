/** Registers the `jiuwen` model provider. */
import { tryRegister, dshLlm, throwLlmError, warn } from './errors.js'
import { sessionFacts, withoutNulls } from './session.js'
import { turnHost } from './turn-host.js'
import { watchTurns } from './turn-messages.js'

/** A turn has side effects, so DSH must never repeat one by itself. */
const NEVER_RETRY = {
  mode: 'normal',
  maxRetries: 0,
  retryableCodes: [],
  initialDelayMs: 500,
  maxDelayMs: 10_000,
  jitterRatio: 0,
}

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 */
export function mountLlm(ctx, engine) {
  if (!dshLlm?.LlmAdapter)
    return warn('The model provider "jiuwen" was not registered: the host has no LlmAdapter.')
  const { isAgentLoopRequest } = dshLlm
  watchTurns(ctx)
  /** The last list of models, including those of the gateway. @type {{ id: string }[]} */
  let listed = []

  class JiuwenAdapter extends dshLlm.LlmAdapter {
    /** @param {string} id */
    providerInfo(id) {
      return { id, name: 'JiuwenSwarm' }
    }

    providerRetryPolicy() {
      return NEVER_RETRY
    }

    async listModels() {
      listed = await engine.run((call) => call.discoverModels()).catch(() => engine.models())
      return listed
    }

    /**
     * @param {string} provider
     * @param {string} id
     */
    async resolveModel(provider, id) {
      return (
        [...engine.models(), ...listed].find((model) => model.id === id) ?? {
          ...engine.models()[0],
          provider,
          id,
          name: id,
        }
      )
    }

    /** @param {Dsh.LlmRequest} request */
    async *stream(request) {
      const { sessionId, model, purpose, system, messages, tools, signal } = request
      // DSH marks the requests of its agent loop, but the mark is lost when DSH copies a request.
      // It does so when there is a file or the tools have changed, so other fields are checked too.
      const isSideCall =
        isAgentLoopRequest?.(request) === false && (Boolean(purpose) || !request.toolHistory)
      try {
        const agent = ctx.get('agents')?.get(sessionId)
        const facts = sessionFacts(ctx, agent, tools)
        const host = turnHost(ctx, agent, { cwd: facts.cwd, isSideCall })
        const options = request.providerOptions?.jiuwen
        const named = withoutNulls({ sessionId, model, purpose, system })
        yield* engine.chatForDsh(
          { ...named, messages, tools, options, isSideCall, facts },
          host,
          signal,
        )
      } catch (error) {
        throwLlmError(error)
      }
    }
  }

  const registration = tryRegister('The model provider "jiuwen"', () =>
    ctx.llm.registerAdapter(['jiuwen'], new JiuwenAdapter()),
  )
  ctx.effect(() => {
    // Replacing the registration makes the model picker list the models again.
    const announce = () => registration?.replace?.(['jiuwen'])
    engine.onConfigured.add(announce)
    return () => engine.onConfigured.delete(announce)
  })
}

/** Reads the state of a DSH session that a Jiuwen turn depends on. */
import { turnMessagesOf } from './turn-messages.js'

/**
 * @param {Dsh.Context} ctx
 * @param {any} agent
 */
export const planModeOf = (ctx, agent) =>
  ctx.get('agentPresets')?.serviceFor(agent, 'planMode') ?? ctx.get('planMode')

/**
 * @param {Dsh.Context} ctx
 * @param {any} agent It is absent for a call that belongs to no session.
 * @param {{ name: string }[]} [tools]
 * @returns {import('../native/binding.js').SessionFacts}
 */
export function sessionFacts(ctx, agent, tools = []) {
  const session = agent?.session
  if (!session) return permissionFacts(ctx)
  const { header } = session
  const plan = planModeOf(ctx, agent)?.get(agent)
  return withoutNulls({
    cwd: ctx.get('workingDirectory')?.get(session) ?? header?.cwd,
    preset: header?.agentPreset,
    ...permissionFacts(ctx, session),
    approvalPolicy: ctx.get('approval')?.effectivePolicy?.(session),
    canAsk: Boolean(ctx.get('userQuestions')) && header?.origin !== 'subagent',
    isPlanning: Boolean(plan?.pending ?? plan?.active),
    hasGoal: ctx.get('goals')?.get(agent)?.phase === 'active',
    forkedFrom: header?.isSeeded && header.origin !== 'subagent' ? header.parentSession : undefined,
    ...turnMessagesOf(ctx, session),
    // A request lists only root-level tools, and later versions of DSH can look up no others.
    declaredTools: tools
      .map(({ name }) => name)
      .filter((name) => ctx.get('tools')?.get(name, agent)?.passthrough === true),
  })
}

/**
 * @param {Dsh.Context} ctx
 * @param {any} [session] Without a session, DSH's default sandbox applies.
 * @returns {{ permission?: string, sandbox?: string }}
 */
export function permissionFacts(ctx, session) {
  return withoutNulls({
    permission: session && ctx.get('permissionPresets')?.current(session),
    sandbox: ctx.get('sandboxPolicy')?.resolve({ session }).mode,
  })
}

/**
 * Returns the model that the session's next turn will use, if it is one of ours.
 * @param {Dsh.Context} ctx
 * @param {any} agent
 * @returns {string | undefined}
 */
export function selectedModel(ctx, { session, options }) {
  /** @type {Dsh.Route | undefined} */
  const route =
    (session && ctx.get('sessionProjections')?.stateOf(session, 'modelSelection')?.pending) ??
    session?.requestHeader?.()?.config ??
    ctx.get('agentDefaultModel')?.currentSelection() ??
    options
  return route?.provider === 'jiuwen' ? route.model : undefined
}

/**
 * Returns the id of the session in which the person sits. A subagent works for its parent's.
 * @param {Dsh.Context} ctx
 * @param {any} agent
 * @returns {string | undefined}
 */
export function rootSessionId(ctx, agent) {
  const header = agent?.session?.header
  if (header?.origin !== 'subagent') return agent?.id
  return rootSessionId(ctx, ctx.get('agents')?.get(header.parentSession)) ?? header.parentSession
}

/**
 * Removes the fields that are null. DSH may give null for an unknown value, but the addon accepts
 * only an absent field.
 * @template {object} T
 * @param {T} fields
 */
export function withoutNulls(fields) {
  return /** @type {T} */ (
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null))
  )
}

/**
 * The permission methods of the mock gateway. It has no tools, but a chat without full access runs
 * only on a gateway that takes its limits.
 */

/** @returns {Record<string, (params: Record<string, any>) => object>} Each method, by its name. */
export function permissionMethods() {
  let profile = 'full_access'
  /** The levels in the gateway's settings. @type {Record<string, string>} */
  const lower = {}
  /** The levels that override those. @type {Record<string, string>} */
  let upper = {}
  /** By id. @type {Map<string, object>} */
  const rules = new Map()
  return {
    'config.get': () => ({ permissions_profile: profile }),
    'config.set'({ permissions_profile }) {
      profile = permissions_profile
      return { applied_without_restart: true }
    },
    'permissions.tools.get': () => ({ tools: { ...lower, ...upper } }),
    'permissions.tools.set'({ tools }) {
      upper = tools
      return {}
    },
    'permissions.tools.update'({ tool, level }) {
      lower[tool] = level
      return { tools: lower }
    },
    'permissions.tools.delete'({ tool }) {
      delete lower[tool]
      return { tools: lower }
    },
    'permissions.rules.get': () => ({ rules: [...rules.values()] }),
    'permissions.rules.create'({ rule }) {
      rules.set(rule.id, rule)
      return { rule }
    },
    'permissions.rules.update'({ id, patch }) {
      rules.set(id, { ...rules.get(id), ...patch })
      return { rule: rules.get(id) }
    },
    'permissions.rules.delete'({ id }) {
      rules.delete(id)
      return {}
    },
  }
}

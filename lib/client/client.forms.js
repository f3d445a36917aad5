/** Holds what the user has typed on the card, and saves it to DSH's settings and credentials. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.forms.js',
  /** @returns {(services: Card.Services, drafts: Card.Drafts) => Card.Forms} */
  factory:
    () =>
    ({ React, ctx, post }, drafts) => {
      const OUR_PROVIDERS = { search: 'tavily', fetch: 'uplink' }
      const KINDS = /** @type {const} */ (['search', 'fetch'])
      const { settings, credentials } = ctx.remote

      /** @param {string} row */
      function useSnapshot(row) {
        const store = ctx.configForms.get(row)
        return React.useSyncExternalStore(
          (listener) => store.subscribe(listener),
          () => store.getSnapshot(),
        )
      }

      /**
       * @template T
       * @param {Card.Reply<T>} pending
       */
      async function valueOf(pending) {
        const reply = await pending
        if (reply.ok) return reply.value
        throw new Error(reply.error.message)
      }

      /**
       * Saves the edits, and updates DSH's copy of the settings at once. DSH would reread them only
       * later. Until then the next write would be stale, and the late update would cancel a test.
       * @param {string} row
       * @param {object[]} edits
       * @param {number} [revision]
       */
      const write = async (row, edits, revision) =>
        ctx.configForms.describe().acceptView(await valueOf(settings.mutate(row, edits, revision)))

      /** @param {[string, unknown]} entry */
      const toEdit = ([path, value]) =>
        value === null
          ? { op: 'unset', path: path.split('.') }
          : { op: 'set', path: path.split('.'), value }

      async function readState() {
        /**
         * @type {{ findings: Card.Finding[], credentials: Record<string, string>,
         *   misplacedSecrets: string[] }}
         */
        const report = await post('check', { group: 'settings' })
        const { findings, credentials: names, misplacedSecrets } = report
        const described = await credentials.describe(Object.values(names))
        const stored = Object.entries(names).map(([path, name]) => [
          path,
          described.ok && described.value[name]?.configured,
        ])
        return { names, warnings: findings, misplacedSecrets, stored: Object.fromEntries(stored) }
      }

      /** @param {Card.Form['draft']} secrets */
      async function saveSecrets(secrets) {
        const { names } = await readState()
        for (const [path, value] of Object.entries(secrets))
          await valueOf(
            value === null
              ? credentials.unset(names[path])
              : credentials.set(names[path], String(value).trim()),
          )
        // A key in the settings file would win over the stored one.
        const literal = Object.keys(secrets).filter((path) => path.split('.').length === 2)
        if (literal.length > 0)
          await write(
            'uplink',
            literal.map((path) => toEdit([path, null])),
          )
      }

      /** @returns {Card.Form['status']} */
      function restoredStatus() {
        const { edits, lost } = drafts.restore()
        if (lost.length > 0) return { key: 'keysLost', paths: lost }
        return Object.keys(edits).length > 0 ? { key: 'restored' } : undefined
      }

      /** @param {string} language */
      function useForm(language) {
        const snapshot = useSnapshot('uplink')
        const [draft, setDraft] = React.useState(drafts.restore().edits)
        const [errors, setErrors] = React.useState(/** @type {Card.Form['errors']} */ ({}))
        const [status, setStatus] = React.useState(restoredStatus)
        const [state, setState] = React.useState({
          stored: {},
          misplacedSecrets: /** @type {string[]} */ ([]),
          warnings: /** @type {Card.Finding[]} */ ([]),
        })
        const [saves, setSaves] = React.useState(0)
        /** The revision that the person saw when they began to type. */
        const seenRevision = React.useRef(/** @type {number | undefined} */ (undefined))
        const version = `${snapshot.revision}.${saves}.${language}`
        React.useEffect(() => {
          const secretPaths = Object.keys(state.stored)
          // A draft that has only been restored is stored already.
          if (draft === drafts.restore().edits && secretPaths.length === 0) return
          drafts.keep(draft, secretPaths.length > 0 ? secretPaths : undefined)
        }, [draft, state])
        // A failure is ignored here, because each group calls the same route and shows the failure.
        React.useEffect(() => void readState().then(setState, () => {}), [version])

        async function commit() {
          const validation = await post('validate', draft)
          setErrors(validation.errors)
          if (Object.keys(validation.errors).length > 0) return 'invalid'
          const edits = Object.entries(validation.values).map(toEdit)
          if (edits.length > 0) {
            const revision = seenRevision.current
            seenRevision.current = undefined
            if (revision !== undefined && revision !== snapshot.revision) return 'conflict'
            await write('uplink', edits, snapshot.revision)
          }
          const secrets = Object.entries(draft).filter(
            ([path, value]) =>
              !(path in validation.values) && (value === null || String(value).trim()),
          )
          if (secrets.length > 0) await saveSecrets(Object.fromEntries(secrets))
          // What was typed during the save is kept.
          setDraft((now) =>
            Object.fromEntries(
              Object.entries(now).filter(([path, value]) => value !== draft[path]),
            ),
          )
          seenRevision.current = undefined
          return 'saved'
        }

        /** @type {Card.Form['valueAt']} */
        const valueAt = (path) =>
          path in draft
            ? draft[path]
            : path.split('.').reduce((block, key) => block?.[key], snapshot.value)
        const listed = String(valueAt('search.engines') ?? '')
          .toLowerCase()
          .match(/[a-z]+/g)

        /** @type {Card.Form} */
        const form = {
          ...state,
          snapshot,
          draft,
          errors,
          status,
          version,
          valueAt,
          engines: [...new Set(listed ?? ['tavily'])],
          isEdited: (group) => Object.keys(draft).some((path) => path.startsWith(`${group}.`)),
          edit(path, value) {
            seenRevision.current ??= snapshot.revision
            setDraft((before) => ({ ...before, [path]: value }))
            setErrors(({ [path]: _cleared, ...others }) => others)
            setStatus((before) => (before?.key === 'saving' ? before : undefined))
          },
          async save() {
            setStatus({ key: 'saving' })
            setStatus(
              await commit().then(
                (key) => ({ key }),
                ({ message, isDisconnected }) => ({
                  key: 'saveFailed',
                  reason: message,
                  isDisconnected,
                }),
              ),
            )
            setSaves((count) => count + 1)
          },
          discard() {
            seenRevision.current = undefined
            setDraft({})
            setErrors({})
            setStatus(undefined)
          },
        }
        return form
      }

      /**
       * Switches the search provider and the fetch provider together. A saved choice that named
       * only one of ours would outlast the plugin's removal, and break that tool.
       * @type {Card.Forms['useProviders']}
       */
      function useProviders(stock) {
        const snapshot = useSnapshot('web')
        const own = useSnapshot('uplink')
        const [failure, setFailure] = React.useState(/** @type {string | undefined} */ (undefined))
        const isOurs = KINDS.every(
          (kind) => snapshot.value?.[`${kind}Provider`] === OUR_PROVIDERS[kind],
        )

        /** A null id leaves the choice to DSH. @param {(kind: Card.Kind) => string | null} idOf */
        function choose(idOf) {
          const edits = KINDS.map((kind) => {
            const path = [`${kind}Provider`]
            const value = idOf(kind)
            return snapshot.base?.[path[0]] === value
              ? { op: 'unset', path }
              : { op: 'set', path, value }
          })
          return write('web', edits)
        }

        /** @param {Card.Kind} kind */
        const previous = (kind) => own.value?.[kind]?.previousProvider || null

        async function switchOn() {
          const changes = KINDS.flatMap((kind) => {
            const id = snapshot.value?.[`${kind}Provider`]
            const chosen =
              id === OUR_PROVIDERS[kind] || id === stock[`${kind}Provider`] ? null : (id ?? null)
            return chosen === previous(kind) ? [] : [toEdit([`${kind}.previousProvider`, chosen])]
          })
          if (changes.length > 0) await write('uplink', changes)
          await choose((kind) => OUR_PROVIDERS[kind])
        }

        const switchOff = () => choose((kind) => previous(kind) ?? stock[`${kind}Provider`] ?? null)
        const toggle = () =>
          (isOurs ? switchOff() : switchOn()).then(
            () => setFailure(undefined),
            (error) => setFailure(error.message),
          )
        return { snapshot, isOurs, failure, toggle }
      }

      return { useForm, useProviders }
    },
})

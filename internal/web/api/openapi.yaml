openapi: 3.0.3
info:
  title: tidelta
  version: "1"
  description: Rebuilds, their reports and pushed categories, at the paths of HCL's Ingest service; and how the pipeline or one entry stands.
security:
  - {}
  - basic: []
  - bearer: []

paths:
  /connectors/{connector}/run:
    post:
      operationId: startRun
      summary: Queue a rebuild of a store
      description: Runs take turns. If the same run is already waiting its turn, the answer is its id.
      parameters:
        - $ref: "#/components/parameters/reindex"
        - $ref: "#/components/parameters/storeId"
        - $ref: "#/components/parameters/envType"
      responses:
        "200":
          description: The run is queued.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Started"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /connectors/{connector}/runs:
    get:
      operationId: listRuns
      summary: List runs, the newest first
      parameters:
        - $ref: "#/components/parameters/reindex"
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
      responses:
        "200":
          description: The runs, however they were started.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Summary"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /connectors/{connector}/runs/{runId}/status:
    get:
      operationId: runStatus
      summary: Read a run's report
      parameters:
        - $ref: "#/components/parameters/reindex"
        - $ref: "#/components/parameters/runId"
      responses:
        "200":
          description: The report so far. Once the run has ended, only the warning of a slow attachment can still be added.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /connectors/{connector}/runs/{runId}/cancel:
    post:
      operationId: cancelRun
      summary: Cancel a run that has not begun its swap
      parameters:
        - $ref: "#/components/parameters/reindex"
        - $ref: "#/components/parameters/runId"
      responses:
        "200":
          description: The run is cancelled, and the aliases are where they were.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Summary"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /connectors/{connector}/data:
    post:
      operationId: pushCategories
      summary: Add or replace categories, all or none
      parameters:
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/storeId"
        - $ref: "#/components/parameters/envType"
      requestBody:
        required: true
        description: Up to 8 MiB.
        content:
          application/json:
            schema:
              oneOf:
                - {$ref: "#/components/schemas/Category"}
                - {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Category"}}
      responses:
        "200":
          description: They are stored, and on their way to the index.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Accepted"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /connectors/{connector}/data/{uniqueId}:
    delete:
      operationId: deleteCategory
      summary: Delete a category that the store has pushed
      parameters:
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/storeId"
        - $ref: "#/components/parameters/envType"
        - name: uniqueId
          in: path
          required: true
          schema: {type: integer, format: int64}
      responses:
        "200":
          description: It is deleted, and on its way out of the index.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Accepted"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /status:
    get:
      operationId: status
      summary: Read what `tidelta status --json` prints
      responses:
        "200":
          description: The report, also when it has problems.
          content:
            application/json:
              schema:
                type: object
                required: [env, ok, problems, lag, indexes, runs]
                properties:
                  ok: {type: boolean}
                  problems: {type: array, items: {type: string}}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /explain:
    get:
      operationId: explain
      summary: Read what `tidelta explain --json` prints
      parameters:
        - {name: q, in: query, required: true, description: "A part number, a category's identifier, a name or an id.", schema: {type: string, maxLength: 2000}}
        - {name: storeId, in: query, description: Only these stores., schema: {type: array, items: {type: integer}}}
      responses:
        "200":
          description: The explanation. Both lists are empty if nothing has the name.
          content:
            application/json:
              schema:
                type: object
                required: [entries, categories, warnings]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/Explained"}}
                  categories: {type: array, items: {$ref: "#/components/schemas/Explained"}}
                  warnings: {type: array, items: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      operationId: alive
      summary: Ask whether the process is up
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}

  /readyz:
    get:
      operationId: ready
      summary: Ask whether the instance can work
      security: []
      responses:
        "200":
          description: It can.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        "503":
          description: It is starting, or a server fails it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}

  /openapi.yaml:
    get:
      operationId: describe
      summary: Read this file
      responses:
        "200":
          description: This file.
          content:
            application/yaml: {}
        "401": {$ref: "#/components/responses/SignIn"}
        "403": {$ref: "#/components/responses/Forbidden"}

components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    bearer: {type: http, scheme: bearer}

  parameters:
    reindex:
      name: connector
      in: path
      required: true
      description: TIDELTA_ENV, then ".reindex".
      schema: {type: string, pattern: '\.reindex$', example: auth.reindex}
    category:
      name: connector
      in: path
      required: true
      description: TIDELTA_ENV, then ".category".
      schema: {type: string, pattern: '\.category$', example: auth.category}
    storeId:
      name: storeId
      in: query
      required: true
      schema: {type: integer}
    envType:
      name: envType
      in: query
      description: If given, it must be TIDELTA_ENV.
      schema: {type: string}
    runId:
      name: runId
      in: path
      required: true
      schema: {type: string}

  responses:
    Invalid:
      description: A parameter or a field is wrong, and is named.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    SignIn:
      description: The credentials are missing or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The call came from a page on another origin, or to a name that is not allowed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: There is no such connector, run or pushed category.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Conflict:
      description: It is too late to cancel, or the id is the database's or another store's.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body or one of its arrays is over its limit.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unavailable:
      description: The database cannot be used now.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: {type: string}
    Health:
      type: object
      additionalProperties: false
      required: [ok]
      properties:
        ok: {type: boolean}
        troubles:
          description: Left out if the server has credentials and the caller sent none.
          type: array
          items: {type: string}
    Explained:
      type: object
      required: [id, identifier, name, verdict, stores]
      properties:
        verdict:
          type: object
          required: [state, headline, because, places]
          properties:
            state: {type: string, enum: [live, partly_live, hidden, waiting, stuck, unreported, unknown]}
    Started:
      type: object
      additionalProperties: false
      required: [runId]
      properties:
        runId: {type: string, format: uuid}
    Accepted:
      type: object
      additionalProperties: false
      required: [accepted]
      properties:
        accepted: {type: integer, description: How many categories.}

    Summary:
      type: object
      additionalProperties: false
      required: [start, run, parameters, status, progress]
      properties:
        start: {$ref: "#/components/schemas/Time"}
        end: {$ref: "#/components/schemas/Time"}
        run: {type: string, format: uuid}
        parameters: {$ref: "#/components/schemas/Parameters"}
        status: {$ref: "#/components/schemas/Status"}
        progress: {$ref: "#/components/schemas/Progress"}
        failure: {type: string}
        advice: {type: string, description: What to do about a run that failed or in which records did.}
    Report:
      type: object
      additionalProperties: false
      required: [start, run, parameters, status, progress, attributes, severities, codes, messages, locations,
                 sql, concurrentTasks, bucketSize, pageSize, counter, database]
      properties:
        start: {$ref: "#/components/schemas/Time"}
        end: {$ref: "#/components/schemas/Time"}
        run: {type: string, format: uuid}
        parameters: {$ref: "#/components/schemas/Parameters"}
        status: {$ref: "#/components/schemas/Status"}
        progress: {$ref: "#/components/schemas/Progress"}
        failure: {type: string}
        advice: {type: string, description: What to do about a run that failed or in which records did.}
        attributes: {$ref: "#/components/schemas/Texts"}
        severities: {$ref: "#/components/schemas/Figures"}
        codes: {$ref: "#/components/schemas/Figures"}
        messages: {$ref: "#/components/schemas/Texts"}
        locations:
          type: object
          additionalProperties: false
          properties:
            info: {$ref: "#/components/schemas/Figures"}
            warning: {$ref: "#/components/schemas/Figures"}
            error: {$ref: "#/components/schemas/Figures"}
        details:
          description: Up to 20 warnings or errors of each code.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [code, location, subject]
            properties:
              code: {type: string}
              location: {type: string}
              subject: {type: string}
              detail: {type: string}
        sql:
          description: Milliseconds by stage, added up over batches and instances.
          type: object
          additionalProperties: false
          required: [execution, fetch]
          properties:
            execution: {$ref: "#/components/schemas/Figures"}
            fetch: {$ref: "#/components/schemas/Figures"}
        concurrentTasks: {$ref: "#/components/schemas/Settings"}
        bucketSize: {$ref: "#/components/schemas/Settings"}
        pageSize: {$ref: "#/components/schemas/Settings"}
        counter: {$ref: "#/components/schemas/Figures"}
        database: {$ref: "#/components/schemas/Figures"}
    Time: {type: string, format: date-time, pattern: '\.\d{3}Z$'}
    Status:
      description: -1 queued or running, 0 done, 1 failed or cancelled.
      type: integer
      enum: [-1, 0, 1]
    Parameters:
      type: object
      additionalProperties: false
      required: [connector, operation, reason]
      properties:
        connector: {type: string}
        store: {type: string, description: 'Ids, as "1, 2". A list of runs leaves it out for a run of every store.'}
        operation: {type: string, enum: [rebuild, rollback, hand-back]}
        reason: {type: string}
    Progress:
      type: object
      additionalProperties: false
      required: [phase, percent, done, total, documents, failed]
      properties:
        phase: {type: string, enum: [queued, preparing, replaying, checking, swapping, done, failed, cancelled]}
        percent: {type: integer, minimum: 0, maximum: 100}
        done: {type: integer, description: Ids replayed.}
        total: {type: integer, description: Ids to replay.}
        documents: {type: integer}
        failed: {type: integer, description: Records that became dead letters meanwhile.}
    Texts: {type: object, additionalProperties: {type: string}}
    Figures: {type: object, additionalProperties: {type: string, pattern: '^\d+$'}}
    Settings: {type: object, additionalProperties: {type: integer}}

    Category:
      type: object
      additionalProperties: false
      required: [uniqueId]
      properties:
        uniqueId: {$ref: "#/components/schemas/Id"}
        identifier: {$ref: "#/components/schemas/Text"}
        parentCategories:
          description: With none, the category is at the top of the store's default catalog.
          oneOf:
            - {$ref: "#/components/schemas/Parent"}
            - {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Parent"}}
        descriptions:
          oneOf:
            - {$ref: "#/components/schemas/Description"}
            - {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Description"}}
    Parent:
      description: An id wins over an identifier. With no category, it is the top of the catalog; with no catalog, the store's default one.
      type: object
      additionalProperties: false
      properties:
        parentCategoryId: {$ref: "#/components/schemas/Id"}
        categoryIdentifier: {$ref: "#/components/schemas/Text"}
        catalogId: {$ref: "#/components/schemas/Id"}
        catalogIdentifier: {$ref: "#/components/schemas/Text"}
        sequence: {type: number, default: 0}
    Description:
      description: Its language is languageId, or else locale, or else the store's default.
      type: object
      additionalProperties: false
      properties:
        languageId: {$ref: "#/components/schemas/Id"}
        locale: {$ref: "#/components/schemas/Text"}
        name: {$ref: "#/components/schemas/Text"}
        description: {$ref: "#/components/schemas/Text"}
        longDescription: {type: string, maxLength: 100000}
        keywords: {$ref: "#/components/schemas/Text"}
        thumbnail: {$ref: "#/components/schemas/Text"}
        fullImage: {$ref: "#/components/schemas/Text"}
        published: {type: boolean, default: false}
        sequence: {type: number, description: Accepted and not used.}
    Id:
      oneOf:
        - {type: integer, format: int64}
        - {type: string, pattern: '^-?\d+$'}
    Text: {type: string, maxLength: 1000}

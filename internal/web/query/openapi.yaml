openapi: 3.0.3
info:
  title: tidelta Query API
  version: "1"
  description: >
    What `tidelta query` serves to a storefront. Only what is displayable and within its dates is shown or counted.
    Parameters that are not listed here are accepted and ignored, and an empty value counts as none.
servers:
  - url: http://127.0.0.1:30900

paths:
  /search/resources/api/v2/products:
    get:
      summary: A category's page, a search, or entries in detail
      description: Give searchTerm or categoryId or both for a page of products. Give id or partNumber for entries in detail, in the order asked.
      parameters:
        - $ref: "#/components/parameters/storeId"
        - $ref: "#/components/parameters/langId"
        - $ref: "#/components/parameters/catalogId"
        - $ref: "#/components/parameters/currency"
        - $ref: "#/components/parameters/contractId"
        - { name: searchTerm, in: query, description: Up to 32 words. No character is an operator, schema: { type: string, maxLength: 256 } }
        - { name: categoryId, in: query, description: With its whole subtree, schema: { $ref: "#/components/schemas/ID" } }
        - { name: limit, in: query, schema: { type: integer, minimum: 0, maximum: 500, default: 50 } }
        - { name: offset, in: query, description: With limit at most 10000, schema: { type: integer, minimum: 0, maximum: 10000, default: 0 } }
        - name: facet
          in: query
          description: The value of a facet's entry, as it was given or encoded once more
          schema: { type: array, maxItems: 100, items: { type: string } }
        - name: facetLimit
          in: query
          description: The most values of each facet, or of one as in manufacturer.raw:5. -1 is no limit
          schema: { type: array, maxItems: 100, items: { type: string } }
        - { name: minPrice, in: query, description: Inclusive, schema: { type: number } }
        - { name: maxPrice, in: query, description: Inclusive, schema: { type: number } }
        - name: orderBy
          in: query
          description: 0 relevance or the category's sequence, 1 brand, 2 name, 3 price up, 4 price down
          schema: { type: integer, minimum: 0, maximum: 4, default: 0 }
        - { name: inStock, in: query, schema: { type: boolean } }
        - { name: physicalStoreId, in: query, description: Only what is in stock at this STLOC_ID, schema: { $ref: "#/components/schemas/ID" } }
        - { name: id, in: query, schema: { type: array, maxItems: 200, items: { $ref: "#/components/schemas/ID" } } }
        - { name: partNumber, in: query, schema: { $ref: "#/components/schemas/Keys" } }
      responses:
        "200":
          description: The entries that are shown
          content: { application/json: { schema: { $ref: "#/components/schemas/Products" } } }
        "400": { $ref: "#/components/responses/Wrong" }
        "403": { $ref: "#/components/responses/Contract" }
        "503": { $ref: "#/components/responses/Down" }

  /search/resources/api/v2/categories:
    get:
      summary: Categories by id or identifier, a category's children, or the top ones
      parameters:
        - $ref: "#/components/parameters/storeId"
        - $ref: "#/components/parameters/langId"
        - $ref: "#/components/parameters/catalogId"
        - $ref: "#/components/parameters/currency"
        - $ref: "#/components/parameters/contractId"
        - { name: id, in: query, schema: { type: array, maxItems: 200, items: { $ref: "#/components/schemas/ID" } } }
        - { name: identifier, in: query, schema: { $ref: "#/components/schemas/Keys" } }
        - { name: parentCategoryId, in: query, schema: { $ref: "#/components/schemas/ID" } }
        - name: depthAndLimit
          in: query
          description: The most children at each of up to 20 levels, as 11,11. -1 is no limit, * all further levels, and 0 none
          schema: { type: string }
      responses:
        "200":
          description: The categories that are shown
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [contents]
                properties: { contents: { type: array, items: { $ref: "#/components/schemas/Category" } } }
        "400": { $ref: "#/components/responses/Wrong" }
        "403": { $ref: "#/components/responses/Contract" }
        "503": { $ref: "#/components/responses/Down" }

  /search/resources/api/v2/urls:
    get:
      summary: The pages that keywords lead to
      description: Without catalogId, an entry or a category may be in any of the store's catalogs.
      parameters:
        - $ref: "#/components/parameters/storeId"
        - $ref: "#/components/parameters/langId"
        - $ref: "#/components/parameters/catalogId"
        - $ref: "#/components/parameters/currency"
        - $ref: "#/components/parameters/contractId"
        - { name: identifier, in: query, required: true, schema: { $ref: "#/components/schemas/Keys" } }
      responses:
        "200":
          description: One for each keyword that is known, in the order asked
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [contents]
                properties: { contents: { type: array, items: { $ref: "#/components/schemas/URL" } } }
        "400": { $ref: "#/components/responses/Wrong" }
        "403": { $ref: "#/components/responses/Contract" }
        "503": { $ref: "#/components/responses/Down" }

  /search/resources/store/{storeId}/sitecontent/suggestions:
    get:
      summary: All categories or brands
      parameters:
        - $ref: "#/components/parameters/storeInPath"
        - $ref: "#/components/parameters/langId"
        - $ref: "#/components/parameters/catalogId"
        - $ref: "#/components/parameters/currency"
        - $ref: "#/components/parameters/contractId"
        - { name: suggestType, in: query, description: Both by default, schema: { type: array, items: { type: string, enum: [Category, Brand] } } }
        - { name: limit, in: query, schema: { type: integer, minimum: 0, maximum: 10000, default: 10000 } }
      responses: &suggestions
        "200":
          description: A view for each kind of suggestion
          content: { application/json: { schema: { $ref: "#/components/schemas/Suggestions" } } }
        "400": { $ref: "#/components/responses/Wrong" }
        "403": { $ref: "#/components/responses/Contract" }
        "503": { $ref: "#/components/responses/Down" }

  /search/resources/store/{storeId}/sitecontent/keywordSuggestionsByTerm/{term}:
    get:
      summary: Words of names that complete a term
      parameters: &unfinished
        - $ref: "#/components/parameters/storeInPath"
        - $ref: "#/components/parameters/langId"
        - $ref: "#/components/parameters/catalogId"
        - $ref: "#/components/parameters/currency"
        - $ref: "#/components/parameters/contractId"
        - { name: term, in: path, required: true, schema: { type: string, maxLength: 256 } }
        - { name: searchTerm, in: query, description: Taken in place of a term that is *, schema: { type: string, maxLength: 256 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 0, maximum: 50, default: 10 } }
        - { name: pageSize, in: query, description: Taken in place of limit, schema: { type: integer, minimum: 0, maximum: 50 } }
      responses: *suggestions

  /search/resources/store/{storeId}/sitecontent/productSuggestionsBySearchTerm/{term}:
    get:
      summary: A search whose last word may be unfinished
      parameters: *unfinished
      responses: *suggestions

  /search/resources/openapi.yaml:
    get:
      summary: This file
      responses:
        "200": { description: This file }

  /healthz:
    get:
      summary: Whether the process is alive
      responses:
        "200": { $ref: "#/components/responses/Healthy" }

  /readyz:
    get:
      summary: Whether the engine answers and has a store's indexes
      responses:
        "200": { $ref: "#/components/responses/Healthy" }
        "503": { $ref: "#/components/responses/Down" }

  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": { description: tidelta_query_seconds by call and status }

components:
  parameters:
    storeId: { name: storeId, in: query, required: true, schema: { $ref: "#/components/schemas/ID" } }
    storeInPath: { name: storeId, in: path, required: true, schema: { $ref: "#/components/schemas/ID" } }
    langId: { name: langId, in: query, description: By default the store's, schema: { $ref: "#/components/schemas/ID" } }
    catalogId: { name: catalogId, in: query, description: By default the store's, schema: { $ref: "#/components/schemas/ID" } }
    contractId: { name: contractId, in: query, description: 'By default the store''s. Any other needs the header `Authorization: Bearer` with TIDELTA_QUERY_TOKEN', schema: { $ref: "#/components/schemas/ID" } }
    currency:
      name: currency
      in: query
      description: By default the store's. One that has no prices gives entries without them
      schema: { type: string, pattern: "^[A-Za-z]{3}$" }

  responses:
    Wrong:
      description: A parameter is wrong or past a limit, or the call needs too much memory
      content:
        application/json:
          schema: { oneOf: [{ $ref: "#/components/schemas/Refusal" }, { $ref: "#/components/schemas/TooLarge" }] }
    Contract:
      description: The contract needs the token, is not in force, or has terms that cannot be evaluated
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Down:
      description: The engine is down or slow, the indexes are not built yet, or the server is busy. Retry-After says when to try again
      content:
        application/json:
          schema: { type: object, additionalProperties: false, required: [error], properties: { error: { type: string } } }
    Healthy:
      description: It is
      content:
        application/json:
          schema: { type: object, additionalProperties: false, required: [ok], properties: { ok: { type: boolean } } }

  schemas:
    ID: { type: string, pattern: "^-?[0-9]+$" }
    Count: { type: string, pattern: "^[0-9]+$" }
    Decimal: { type: string, pattern: "^-?[0-9]+(\\.[0-9]+)?$" }
    Flag: { type: string, enum: ["true", "false"] }
    Keys: { type: array, maxItems: 200, items: { type: string, maxLength: 256 } }
    Path: { type: string, pattern: "^(/-?[0-9]+)+$" }
    SEO: { type: object, additionalProperties: false, required: [href], properties: { href: { type: string, pattern: "^/" } } }
    Entries: { type: array, items: { $ref: "#/components/schemas/Entry" } }

    Refusal:
      type: object
      additionalProperties: false
      required: [error, parameter]
      properties:
        error: { type: string }
        parameter: { type: string }
    TooLarge:
      type: object
      description: The call needs too much memory, and no single parameter is the cause
      additionalProperties: false
      required: [error]
      properties:
        error: { type: string, pattern: "^the call asks for more" }

    Products:
      type: object
      additionalProperties: false
      required: [total, contents, facets, breadCrumbTrailEntryView, metaData]
      properties:
        total: { type: integer, description: The families that match }
        contents: { $ref: "#/components/schemas/Entries" }
        facets: { type: array, items: { $ref: "#/components/schemas/Facet" } }
        breadCrumbTrailEntryView:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [label, value, type_]
            properties:
              label: { type: string }
              value: { $ref: "#/components/schemas/ID" }
              type_: { type: string, enum: [FACET_ENTRY_CATEGORY] }
              seo: { $ref: "#/components/schemas/SEO" }
        metaData:
          type: object
          additionalProperties: false
          required: [price]
          properties:
            price: { type: string, enum: ["1"] }
            redirect: { type: string, description: The landing page of the search term }
            approximate: { type: string, enum: ["true"], description: Nothing had the words as they were typed }

    Entry:
      type: object
      additionalProperties: false
      required: [id, uniqueID, partNumber, name, type, buyable, hasSingleSKU, storeID, parentCatalogGroupID, price, groupingProperties, attributes]
      properties:
        id: { $ref: "#/components/schemas/ID" }
        uniqueID: { $ref: "#/components/schemas/ID" }
        partNumber: { type: string }
        name: { type: string }
        shortDescription: { type: string }
        type: { type: string, example: product }
        buyable: { $ref: "#/components/schemas/Flag" }
        hasSingleSKU: { type: boolean, description: It has exactly one shown item }
        manufacturer: { type: string }
        storeID: { $ref: "#/components/schemas/ID" }
        thumbnail: { type: string }
        seo: { $ref: "#/components/schemas/SEO" }
        parentCatalogGroupID:
          oneOf:
            - $ref: "#/components/schemas/Path"
            - { type: array, minItems: 2, items: { $ref: "#/components/schemas/Path" } }
        parentCatalogEntryID: { $ref: "#/components/schemas/ID" }
        price:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [usage, description, currency, value]
            properties:
              usage: { type: string, enum: [Offer, Display] }
              description: { type: string, enum: [I, L] }
              currency: { type: string }
              value: { $ref: "#/components/schemas/Decimal" }
              contractId: { $ref: "#/components/schemas/ID" }
        groupingProperties:
          type: object
          description: Of its shown items, or of itself if it has none
          additionalProperties: false
          required: [groupCount]
          properties:
            groupCount: { $ref: "#/components/schemas/Count" }
            groupMinPriceValue: { $ref: "#/components/schemas/Decimal" }
            groupMaxPriceValue: { $ref: "#/components/schemas/Decimal" }
        attributes: { type: array, items: { $ref: "#/components/schemas/Attribute" } }
        longDescription: { type: string, description: This and the fields below are only in an entry in detail }
        fullImage: { type: string }
        numberOfSKUs: { $ref: "#/components/schemas/Count" }
        items: { $ref: "#/components/schemas/Entries" }
        components: { $ref: "#/components/schemas/Entries" }
        quantity: { $ref: "#/components/schemas/Decimal" }
        merchandisingAssociations: { $ref: "#/components/schemas/Entries" }
        associationType: { type: string, example: X-SELL }
        attachments:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [attachmentAssetID, attachmentAssetPath]
            properties:
              attachmentAssetID: { $ref: "#/components/schemas/ID" }
              attachmentAssetPath: { type: string }
              mimeType: { type: string }
              name: { type: string }
              usage: { type: string }

    Attribute:
      type: object
      additionalProperties: false
      required: [id, identifier, name, usage, displayable, facetable, searchable, comparable, swatchable, storeDisplay, values]
      properties:
        id: { $ref: "#/components/schemas/ID" }
        identifier: { type: string }
        name: { type: string }
        usage: { type: string, enum: [Defining, Descriptive] }
        sequence: { $ref: "#/components/schemas/Decimal" }
        displayable: { $ref: "#/components/schemas/Flag" }
        facetable: { $ref: "#/components/schemas/Flag" }
        searchable: { $ref: "#/components/schemas/Flag" }
        comparable: { $ref: "#/components/schemas/Flag" }
        swatchable: { $ref: "#/components/schemas/Flag" }
        storeDisplay: { $ref: "#/components/schemas/Flag" }
        values:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, identifier, value]
            properties:
              id: { $ref: "#/components/schemas/ID" }
              identifier: { type: string }
              value: { type: string }
              sequence: { $ref: "#/components/schemas/Decimal" }
              image1: { type: string }
              image1path: { type: string }
              unitID: { type: string }
              unitOfMeasure: { type: string }

    Facet:
      type: object
      additionalProperties: false
      required: [name, value, entry, extendedData]
      properties:
        name: { type: string }
        value: { type: string, pattern: "^(facets\\.-?[0-9]+\\.value\\.raw|manufacturer\\.raw|price_[a-z]{3})$" }
        entry:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [label, value, count]
            properties:
              label: { type: string }
              value: { type: string, description: A URL-encoded filter for the parameter facet }
              count: { $ref: "#/components/schemas/Count" }
              image: { type: string }
        extendedData:
          type: object
          additionalProperties: false
          required: [allowMultipleValueSelection, maximumValuesToDisplay, allValuesReturned]
          properties:
            allowMultipleValueSelection: { $ref: "#/components/schemas/Flag" }
            maximumValuesToDisplay: { $ref: "#/components/schemas/Decimal" }
            displaySequence: { $ref: "#/components/schemas/Decimal" }
            allValuesReturned: { $ref: "#/components/schemas/Flag" }

    Category:
      type: object
      additionalProperties: false
      required: [id, uniqueID, identifier, name, storeID, parentCatalogGroupID]
      properties:
        id: { $ref: "#/components/schemas/ID" }
        uniqueID: { $ref: "#/components/schemas/ID" }
        identifier: { type: string }
        name: { type: string }
        shortDescription: { type: string }
        description: { type: string }
        sequence: { $ref: "#/components/schemas/Decimal" }
        thumbnail: { type: string }
        fullImage: { type: string }
        storeID: { $ref: "#/components/schemas/ID" }
        seo: { $ref: "#/components/schemas/SEO" }
        parentCatalogGroupID: { $ref: "#/components/schemas/Path" }
        children: { type: array, items: { $ref: "#/components/schemas/Category" } }

    URL:
      type: object
      additionalProperties: false
      required: [identifier, tokenName, tokenValue, tokenExternalValue, status, language, storeId, page]
      properties:
        identifier: { type: string }
        tokenName: { type: string, enum: [ProductToken, CategoryToken, StaticPagesToken] }
        tokenValue: { type: string }
        tokenExternalValue: { type: string }
        status: { type: integer, description: "1 active, 0 inactive, 2 expired" }
        language: { $ref: "#/components/schemas/ID" }
        storeId: { $ref: "#/components/schemas/ID" }
        redirect: { type: string, description: The keyword that this one leads to }
        page:
          type: object
          additionalProperties: false
          required: [type, name]
          properties:
            type: { type: string, example: ProductPage }
            name: { type: string }
            title: { type: string }
            metaDescription: { type: string }
            metaKeyword: { type: string }
            imageAlternateDescription: { type: string }

    Suggestions:
      type: object
      additionalProperties: false
      required: [suggestionView]
      properties:
        suggestionView:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [identifier, entry]
            properties:
              identifier: { type: string, enum: [Category, Brand, Keyword, Product] }
              entry:
                type: array
                items:
                  oneOf:
                    - $ref: "#/components/schemas/CategorySuggestion"
                    - $ref: "#/components/schemas/BrandSuggestion"
                    - $ref: "#/components/schemas/KeywordSuggestion"
                    - $ref: "#/components/schemas/Entry"

    CategorySuggestion:
      type: object
      additionalProperties: false
      required: [name, value, fullPath, fullPathCategoryIds]
      properties:
        name: { type: string }
        value: { $ref: "#/components/schemas/ID" }
        fullPath: { type: string, example: Clothing > Jackets }
        fullPathCategoryIds: { type: string, example: 1>2 }
        seo: { $ref: "#/components/schemas/SEO" }

    BrandSuggestion:
      type: object
      additionalProperties: false
      required: [name, value, count]
      properties:
        name: { type: string }
        value: { type: string, description: A URL-encoded filter for the parameter facet }
        count: { $ref: "#/components/schemas/Count" }

    KeywordSuggestion:
      type: object
      additionalProperties: false
      required: [term, frequency]
      properties:
        term: { type: string }
        frequency: { $ref: "#/components/schemas/Count" }

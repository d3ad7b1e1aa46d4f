openapi: 3.1.0
info:
  title: Engram
  version: 0.3.0
  summary: Models that are taught by example to find objects, name crops, restore drawings and cluster.
  description: |
    Create a model with `PUT /v1/models/{name}`, teach it with `train` or `cluster`, and ask it with
    `recall` or `detect`. A 2xx reply to a change means that the change is on disk, and a request
    that fails changes nothing.

    The bytes of a body decide its form, whatever `Content-Type` says. An unknown setting, JSON
    member or query parameter is an error. Every error is `{"error", "code"}`: the sentence is for
    people, and the code is stable. Every reply has an `X-Request-Id`, which is the client's own if
    it sent one. `HEAD` works wherever `GET` does.
servers:
  - url: /
    description: The daemon that serves this file; by default, http://localhost:8080
security:
  - readKey: []
  - writeKey: []
tags:
  - name: Models
    description: Create, change, move and delete models.
  - name: Learning and recall
    description: Teach a model, ask it, and measure it.
  - name: Patterns
    description: What a `hopfield`, `hamming` or `photo` model was taught.
  - name: Clusters
    description: What an `art1` or `art2` model has found.
  - name: Jobs
    description: Long requests that run in the background.
  - name: Open Inference Protocol
    description: Recall for the clients of KServe V2 and Triton. It never learns.
  - name: Daemon
    description: Probes, metrics, this file and the console.

# An operation's `x-sample` is a command that works after the `x-setup` that it names. They touch
# only models and files whose names begin with api-sample.
x-setups:
  empty: |
    curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample'
    curl -s -o /dev/null -X PUT 'http://localhost:8080/v1/models/api-sample'
  taught: |
    curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample'
    curl -s -o /dev/null -X PUT 'http://localhost:8080/v1/models/api-sample'
    for sign in stop danger parking; do
      curl -s "http://localhost:8080/console/examples/signs/$sign.png" |
        curl -s -o /dev/null --data-binary @- "http://localhost:8080/v1/models/api-sample/train?label=$sign"
    done
  photo: |
    curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample'
    curl -s -o /dev/null -X PUT 'http://localhost:8080/v1/models/api-sample' -d '{"kind": "photo"}'
    for sign in stop danger parking; do
      curl -s "http://localhost:8080/console/examples/signs/$sign.png" |
        curl -s -o /dev/null --data-binary @- "http://localhost:8080/v1/models/api-sample/train?label=$sign"
    done
  framed: |
    curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample'
    curl -s -o /dev/null -X PUT 'http://localhost:8080/v1/models/api-sample' -d '{"kind": "photo"}'
    frame=$(curl -s 'http://localhost:8080/console/examples/frame.jpg' | base64 | tr -d '\n')
    curl -s -o /dev/null 'http://localhost:8080/v1/models/api-sample/train' -d '{"inputs": [{"objects": [
      {"box": [40, 138, 99, 195], "label": "give-way"}, {"box": [180, 173, 212, 190], "label": "one-way"},
      {"box": [433, 156, 460, 184], "label": "speed-30"}, {"box": [532, 120, 602, 192], "label": "stop"}],
      "image": "'"$frame"'"}]}'
  clustered: |
    curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample'
    curl -s -o /dev/null -X PUT 'http://localhost:8080/v1/models/api-sample' -d '{"kind": "art1"}'
    for sign in stop danger parking; do
      curl -s "http://localhost:8080/console/examples/signs/$sign.png" |
        curl -s -o /dev/null --data-binary @- "http://localhost:8080/v1/models/api-sample/cluster"
    done

paths:
  /v1/kinds:
    get:
      operationId: listKinds
      tags: [Models]
      summary: List the kinds of model
      description: Each with its tasks and settings. The default comes first.
      x-sample: |
        curl 'http://localhost:8080/v1/kinds'
      responses:
        "200":
          description: The kinds.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KindList"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models:
    get:
      operationId: listModels
      tags: [Models]
      summary: List the models
      description: The oldest comes first.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/include_in_model"
      x-sample: |
        curl 'http://localhost:8080/v1/models'
      responses:
        "200":
          description: A page of models.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelPage"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: createModel
      tags: [Models]
      summary: Create a model
      description: With no body it is a 50×50 `hopfield` model. The request is safe to repeat.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Settings"}
            examples:
              study:
                summary: The small-world Hopfield network with the Hebb rule, as published
                value:
                  kind: hopfield
                  input: {width: 50, height: 50}
                  topology: {type: newman_watts, k: 50, p: 0.4, seed: 1}
                  rule: hebb
              camera:
                summary: Camera crops of any size
                value: {kind: photo}
              measurements:
                summary: Clusters of four measurements
                value: {kind: art2, input: {length: 4}}
      x-sample: |
        curl -X PUT 'http://localhost:8080/v1/models/api-sample-new' -d '{"kind": "photo"}'
      responses:
        "200":
          $ref: "#/components/responses/Model"
          description: The model exists already, with these settings, and keeps what it holds.
        "201": {$ref: "#/components/responses/CreatedModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model exists with other settings, or there is no room for another.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: showModel
      tags: [Models]
      summary: Show a model
      description: Gives every setting, with the defaults filled in.
      parameters:
        - $ref: "#/components/parameters/include_in_model"
        - name: If-None-Match
          in: header
          description: An `ETag`. If the model is still at that revision, the reply is 304.
          schema: {type: string}
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample'
      responses:
        "200": {$ref: "#/components/responses/Model"}
        "304":
          description: The model has not changed.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
        "404": {$ref: "#/components/responses/NoModel"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeModel
      tags: [Models]
      summary: Change a model's settings
      description: >-
        Settings that are left out keep their values, and null restores a default. The model is
        rebuilt from what it stores.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Settings"}
            example: {min_score: 0.25}
      x-setup: taught
      x-sample: |
        curl -X PATCH 'http://localhost:8080/v1/models/api-sample' -d '{"min_score": 0.25}'
      responses:
        "200": {$ref: "#/components/responses/Model"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: >-
            `kind` and `input` are fixed, or the new settings cannot hold what the model stores.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteModel
      tags: [Models]
      summary: Delete a model
      description: All that it was taught goes with it.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      x-setup: empty
      x-sample: |
        curl -X DELETE 'http://localhost:8080/v1/models/api-sample'
      responses:
        "204":
          description: The model is gone.
        "404": {$ref: "#/components/responses/NoModel"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/train:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: train
      tags: [Learning and recall]
      summary: Teach labelled inputs
      description: >-
        For `hopfield`, `hamming` and `photo`. Stores all of the inputs or none. An input that is
        already stored gets its first id again, so a retry is safe. On `photo` it takes the new label.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/label_from"
        - $ref: "#/components/parameters/label_level"
        - $ref: "#/components/parameters/negative"
        - $ref: "#/components/parameters/negative_label"
        - $ref: "#/components/parameters/box"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/split"
        - $ref: "#/components/parameters/assume"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/label_column"
        - $ref: "#/components/parameters/header"
        - name: drawing
          in: query
          description: >-
            For `photo`: whether the pictures are drawings, the subject alone. By default an SVG is,
            and so is a picture with a transparent surround. An opaque one ends where its plain
            background begins.
          schema: {type: boolean}
        - name: background
          in: query
          description: >-
            For `photo`: keeps the pictures, and frames of the videos, as footage that is not
            annotated and may show subjects.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/fps"
        - $ref: "#/components/parameters/dry_run"
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: empty
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/signs/stop.png' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/train?label=stop'
      responses:
        "200":
          description: The inputs are stored.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Training"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: >-
            The same bits have another label, the model is full, or it is of a kind that clusters.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/recall:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: recall
      tags: [Learning and recall]
      summary: Recognise inputs
      description: >-
        For every kind, and changes nothing. A bad input or box fails alone, with an error as its
        result; if all of them fail, the request does. With `Accept: image/png` and one input, the
        reply is the picture of the settled state, or of the winning pattern or prototype.
      parameters:
        - name: top_k
          in: query
          description: How many candidates to list. Not for the kinds that cluster.
          schema: {type: integer, minimum: 1, maximum: 100, default: 3}
        - $ref: "#/components/parameters/min_score"
        - $ref: "#/components/parameters/include_in_result"
        - $ref: "#/components/parameters/box"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/split"
        - $ref: "#/components/parameters/assume"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/label_column"
        - $ref: "#/components/parameters/header"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: taught
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/signs/stop.png' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/recall'
      responses:
        "200":
          description: One result for each input or box, in order.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Engram-Label:
              description: With a picture, its label, percent-encoded. Absent if it is unknown.
              schema: {type: string}
            Engram-Score:
              description: With a picture, its score.
              schema: {type: number}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Recall"}
            image/png: {}
        "202": {$ref: "#/components/responses/Accepted"}
        "404":
          $ref: "#/components/responses/Error"
          description: There is no such model, or a picture is wanted and no cluster matches.
        "406": {$ref: "#/components/responses/NoPicture"}
        "409": {$ref: "#/components/responses/EmptyModel"}
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/detect:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: detect
      tags: [Learning and recall]
      summary: Find and name the objects in whole frames
      description: >-
        For a `photo` model that was taught frames, and changes nothing. With `min_score=0` it lists
        every find, up to 100 a frame, each with its best label.
      parameters:
        - $ref: "#/components/parameters/min_score"
        - name: top_k
          in: query
          description: How many candidates to list for each detection.
          schema: {type: integer, minimum: 1, maximum: 100, default: 3}
        - $ref: "#/components/parameters/min_size"
        - $ref: "#/components/parameters/max_size"
        - name: format
          in: query
          description: >-
            `coco` gives the named finds as one COCO file, and `yolo` as a tar of a text for each
            picture, and `data.yaml`. In these, a bad frame fails the request.
          schema: {enum: [json, coco, yolo], default: json}
        - $ref: "#/components/parameters/fps"
        - $ref: "#/components/parameters/split"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: framed
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/frame.jpg' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/detect'
      responses:
        "200":
          description: One result for each frame, in order.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Detecting"
                  - $ref: "#/components/schemas/Coco"
            application/x-tar: {schema: {type: string, format: binary}}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model is not a `photo` model, or it has been taught no frame.
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/survey:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: survey
      tags: [Learning and recall]
      summary: List each sign of a drive once, with its place
      description: >-
        For a model that can `detect`, and changes nothing. The body is a video, or an archive or
        form of videos or photographs, with any GPX files beside them.
      parameters:
        - name: format
          in: query
          description: Without it, `Accept` chooses.
          schema: {enum: [json, geojson, csv], default: json}
        - name: fps
          in: query
          description: How many frames a second of a video to look at.
          schema: {type: number, exclusiveMinimum: 0, default: 5}
        - name: fov
          in: query
          description: >-
            The camera's field of view across the upright frame, in degrees. By default it comes from
            EXIF, or is guessed as 80 along the longer side, which widens each `error`.
          schema: {type: number, minimum: 1, maximum: 170}
        - name: start_time
          in: query
          description: >-
            When the first video or photograph was taken, in ISO 8601, where its own clock is missing
            or wrong. The clocks of the others move with it.
          schema: {type: string, examples: ["2024-05-17T09:30:00Z"]}
        - name: stills
          in: query
          description: The photographs show different places, so that none is joined to another.
          schema: {type: boolean, default: false}
        - name: include
          in: query
          description: Adds `images` to each sign. Not for CSV.
          schema: {type: array, items: {enum: [images]}}
        - $ref: "#/components/parameters/min_score"
        - name: top_k
          in: query
          description: How many candidates to list for each sign.
          schema: {type: integer, minimum: 1, maximum: 100, default: 3}
        - $ref: "#/components/parameters/min_size"
        - $ref: "#/components/parameters/max_size"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: framed
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/frame.jpg' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/survey?format=csv'
      responses:
        "200":
          description: The signs, in the order first seen.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Survey-Summary:
              description: With CSV, the counts of frames and of what was left out or assumed.
              schema: {type: string, examples: ["frame_count=98, unplaced_frame_count=0, cut_off=1"]}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Survey"}
            application/geo+json:
              schema: {$ref: "#/components/schemas/SurveyMap"}
            text/csv:
              schema:
                description: The properties of the GeoJSON, then `latitude` and `longitude`.
                type: string
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model is not a `photo` model, or it has nothing to look for.
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/cluster:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: cluster
      tags: [Learning and recall]
      summary: Cluster inputs, and learn from them
      description: For `art1` and `art2`. Takes the inputs in order, and learns all of them or none.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/include_in_result"
        - $ref: "#/components/parameters/box"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/split"
        - $ref: "#/components/parameters/assume"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/label_column"
        - $ref: "#/components/parameters/header"
        - name: until
          in: query
          description: >-
            Presents the inputs again until a pass changes no prototype, at most 100 times. Each
            counts once, and gets the result that `recall` then gives it.
          schema: {enum: [stable]}
        - name: Idempotency-Key
          in: header
          description: >-
            Any text that is new for each request. For 24 hours, the same key with the same inputs
            gets the first reply again, and nothing is learned twice.
          schema: {type: string, minLength: 1, maxLength: 255}
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: clustered
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/signs/give-way.png' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/cluster'
      responses:
        "200":
          description: One result for each input or box, in order.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Idempotent-Replayed:
              description: Marks the stored reply to an earlier request with this key.
              schema: {const: "true"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Clustering"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model is of a kind that trains, or the memory for models is used up.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "422":
          $ref: "#/components/responses/Error"
          description: The `Idempotency-Key` was used for other inputs.
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/evaluate:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: evaluate
      tags: [Learning and recall]
      summary: Measure a model
      description: >-
        Scores labelled inputs, and changes nothing. With no body, on `hopfield` and `hamming`, it
        runs the noise test, which recalls noisy copies of each stored pattern.
      parameters:
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/label_from"
        - $ref: "#/components/parameters/label_level"
        - $ref: "#/components/parameters/negative"
        - $ref: "#/components/parameters/negative_label"
        - $ref: "#/components/parameters/box"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/split"
        - $ref: "#/components/parameters/assume"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/label_column"
        - $ref: "#/components/parameters/header"
        - $ref: "#/components/parameters/min_score"
        - $ref: "#/components/parameters/min_size"
        - $ref: "#/components/parameters/max_size"
        - name: include
          in: query
          description: Lists each input that got a wrong label or none.
          explode: false
          schema: {type: array, items: {enum: [mistakes]}}
        - name: precision
          in: query
          description: The precision that `suggested_min_score` is to reach.
          schema: {type: number, minimum: 0, maximum: 1, default: 0.99}
        - name: noise
          in: query
          description: In the noise test, the share of the bits that are flipped.
          schema: {type: number, minimum: 0, maximum: 1, default: 0.3}
        - name: trials
          in: query
          description: In the noise test, the number of copies of each pattern.
          schema: {type: integer, minimum: 1, maximum: 1000000, default: 20}
        - name: seed
          in: query
          description: In the noise test, the seed. The same seed gives the same noise.
          schema: {type: integer, format: int64, minimum: 0, default: 1}
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: taught
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/signs/stop.png' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/evaluate?label=stop'
      responses:
        "200":
          description: The figures.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Evaluation"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/EmptyModel"}
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/audit:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: audit
      tags: [Patterns]
      summary: Find examples that may have the wrong label
      description: For `photo`, and changes nothing. It ranks the stored examples by doubt.
      parameters:
        - name: limit
          in: query
          description: The most suspects to list.
          schema: {type: integer, minimum: 1, maximum: 10000, default: 100}
        - $ref: "#/components/parameters/Prefer"
      x-setup: photo
      x-sample: |
        curl -X POST 'http://localhost:8080/v1/models/api-sample/audit?limit=5'
      responses:
        "200":
          description: The suspects.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Audit"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model is not a `photo` model, or it has learned nothing yet.
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/discover:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: discover
      tags: [Learning and recall]
      summary: Group the inputs that a model does not know
      description: >-
        For `photo`, and changes nothing. It recalls the inputs, and groups the unknown ones by their
        likeness, so that each group can be taught under one name.
      parameters:
        - $ref: "#/components/parameters/min_score"
        - $ref: "#/components/parameters/box"
        - $ref: "#/components/parameters/charset"
        - $ref: "#/components/parameters/split"
        - $ref: "#/components/parameters/assume"
        - $ref: "#/components/parameters/skip_damaged"
        - $ref: "#/components/parameters/label_column"
        - $ref: "#/components/parameters/header"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/Inputs"}
      x-setup: photo
      x-sample: |
        curl -s 'http://localhost:8080/console/examples/signs/roundabout.png' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample/discover'
      responses:
        "200":
          description: One result for each input or box, in order, and the groups.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Discovery"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model is not a `photo` model, or it has learned nothing yet.
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/topology:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: showTopology
      tags: [Models]
      summary: Measure the graph of a hopfield model
      description: Describes the graph in force, with an automatic `k` resolved.
      parameters:
        - name: include
          in: query
          description: Adds the list of edges.
          explode: false
          schema: {type: array, items: {enum: [edges]}}
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/topology'
      responses:
        "200":
          description: The graph.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Topology"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/export:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: exportModel
      tags: [Models]
      summary: Save a model as one file
      description: >-
        The file is JSON Lines: the format's version and the settings, a line for each pattern or
        cluster, and a checksum.
      x-setup: taught
      x-sample: |
        curl -o api-sample.engram 'http://localhost:8080/v1/models/api-sample/export'
      responses:
        "200":
          description: The file.
          headers:
            Content-Disposition:
              description: Suggests the file name `NAME.engram`.
              required: true
              schema: {type: string}
          content:
            application/x-ndjson: {schema: {type: string, format: binary}}
        "404": {$ref: "#/components/responses/NoModel"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/dataset:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getDataset
      tags: [Models]
      summary: Save what was taught as a dataset
      description: >-
        For a `photo` model: what it was taught, as it stands after corrections, in a tar that `train`
        reads back.
      parameters:
        - name: format
          in: query
          required: true
          description: >-
            `yolo` and `coco` give the annotated frames with their objects, and `folders` every
            example, in a folder for each label.
          schema: {enum: [yolo, coco, folders]}
      x-setup: framed
      x-sample: |
        curl -o api-sample.tar 'http://localhost:8080/v1/models/api-sample/dataset?format=yolo'
      responses:
        "200":
          description: The tar.
          headers:
            Content-Disposition:
              description: Suggests the file name `NAME-FORMAT.tar`.
              required: true
              schema: {type: string}
          content:
            application/x-tar: {schema: {type: string, format: binary}}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model is not a `photo` model.
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/import:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: importModel
      tags: [Models]
      summary: Create a model from an exported file
      description: To replace a model, import under another name and then `rename`.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      requestBody:
        description: A file from `export`.
        required: true
        content:
          application/x-ndjson: {schema: {type: string, format: binary}}
      x-setup: taught
      x-sample: |
        curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample-imported'
        curl -s 'http://localhost:8080/v1/models/api-sample/export' |
          curl --data-binary @- 'http://localhost:8080/v1/models/api-sample-imported/import'
      responses:
        "201": {$ref: "#/components/responses/CreatedModel"}
        "202": {$ref: "#/components/responses/Accepted"}
        "409":
          $ref: "#/components/responses/Error"
          description: A model of this name exists, or there is no room for this one.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/copy:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: copyModel
      tags: [Models]
      summary: Copy a model
      description: The copy gives the same results at once, and either can then be changed alone.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [to]
              additionalProperties: false
              properties:
                to: {$ref: "#/components/schemas/Name"}
            example: {to: api-sample-copy}
      x-setup: taught
      x-sample: |
        curl -s -o /dev/null -X DELETE 'http://localhost:8080/v1/models/api-sample-copy'
        curl 'http://localhost:8080/v1/models/api-sample/copy' -d '{"to": "api-sample-copy"}'
      responses:
        "201": {$ref: "#/components/responses/CreatedModel"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: A model has the new name, or the memory for models is used up.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/rename:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: renameModel
      tags: [Models]
      summary: Rename a model, or put it in another's place
      description: It is atomic, so no request to the replaced model's name fails meanwhile.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [to]
              additionalProperties: false
              properties:
                to: {$ref: "#/components/schemas/Name"}
                replace:
                  description: Whether a model that has the new name is deleted.
                  type: boolean
                  default: false
            example: {to: api-sample-renamed}
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/rename' -d '{"to": "api-sample-renamed", "replace": true}'
      responses:
        "200": {$ref: "#/components/responses/Model"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: A model has the new name, and `replace` is not true.
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/labels:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listLabels
      tags: [Patterns, Clusters]
      summary: List the labels
      description: Counts the patterns or clusters of each label, in the order of their first ids.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/labels'
      responses:
        "200":
          description: A page of labels.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/LabelPage"}
        "404": {$ref: "#/components/responses/NoModel"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/batches:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listBatches
      tags: [Patterns]
      summary: List the batches
      description: A batch is what one `train` request taught. The oldest comes first.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/batches'
      responses:
        "200":
          description: A page of batches.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BatchPage"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/patterns:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listPatterns
      tags: [Patterns]
      summary: List the patterns
      description: They come in the order of their ids.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/only_label"
        - $ref: "#/components/parameters/only_negative"
        - $ref: "#/components/parameters/only_batch"
        - $ref: "#/components/parameters/only_source"
        - $ref: "#/components/parameters/include_in_entry"
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/patterns'
      responses:
        "200":
          description: A page of patterns.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PatternPage"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: forgetLabel
      tags: [Patterns]
      summary: Forget a label, or take a batch back
      description: >-
        Forgets the patterns that `label`, `negative` or `batch` picks; one of them is needed.
        Taking a batch back leaves the model as if it had never been sent, so what another batch
        taught too stays.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/only_label"
        - $ref: "#/components/parameters/only_negative"
        - $ref: "#/components/parameters/only_batch"
        - $ref: "#/components/parameters/dry_run"
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      x-setup: taught
      x-sample: |
        curl -X DELETE 'http://localhost:8080/v1/models/api-sample/patterns?label=danger'
      responses:
        "200":
          description: The patterns are forgotten.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Forgetting"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: renameLabel
      tags: [Patterns]
      summary: Rename or merge a label
      description: Gives the new label to every pattern that has `label`. If it exists, the two merge.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/only_label"
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
        - $ref: "#/components/parameters/Prefer"
      requestBody: {$ref: "#/components/requestBodies/NewLabel"}
      x-setup: taught
      x-sample: |
        curl -X PATCH 'http://localhost:8080/v1/models/api-sample/patterns?label=stop' -d '{"label": "halt"}'
      responses:
        "200":
          description: The patterns have the new label.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Relabelling"}
        "202": {$ref: "#/components/responses/Accepted"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/patterns/{id}:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/id"
    get:
      operationId: showPattern
      tags: [Patterns]
      summary: Show a pattern
      description: "Gives its `bits` if it has them or, with `Accept: image/png`, its picture."
      parameters:
        - $ref: "#/components/parameters/include_in_entry"
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/patterns/1'
      responses:
        "200":
          description: The pattern.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pattern"}
            image/png: {}
        "404": {$ref: "#/components/responses/NoEntry"}
        "406": {$ref: "#/components/responses/NoPicture"}
        "409": {$ref: "#/components/responses/WrongKind"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: relabelPattern
      tags: [Patterns]
      summary: Relabel a pattern
      description: On `photo`, a null label makes it a negative example.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      requestBody: {$ref: "#/components/requestBodies/NewLabel"}
      x-setup: taught
      x-sample: |
        curl -X PATCH 'http://localhost:8080/v1/models/api-sample/patterns/1' -d '{"label": "halt"}'
      responses:
        "200":
          description: The pattern, with its new label.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pattern"}
        "404": {$ref: "#/components/responses/NoEntry"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: forgetPattern
      tags: [Patterns]
      summary: Forget a pattern
      description: >-
        The model then answers as if it had never been taught it. If it is an object of a frame, that
        region of the frame is erased, and ignored from then on.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      x-setup: taught
      x-sample: |
        curl -X DELETE 'http://localhost:8080/v1/models/api-sample/patterns/1'
      responses:
        "204":
          description: The pattern is forgotten.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
        "404": {$ref: "#/components/responses/NoEntry"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/frames:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listFrames
      tags: [Patterns]
      summary: List the annotated frames
      description: The oldest comes first. Only `photo` keeps any.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/only_batch"
        - $ref: "#/components/parameters/include_in_frame"
      x-setup: framed
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/frames'
      responses:
        "200":
          description: A page of frames.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FramePage"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/frames/{id}:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/id"
    get:
      operationId: showFrame
      tags: [Patterns]
      summary: Show a frame
      description: "Gives its objects or, with `Accept: image/png`, its picture."
      parameters:
        - $ref: "#/components/parameters/include_in_frame"
      x-setup: framed
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/frames/1'
      responses:
        "200":
          description: The frame.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Frame"}
            image/png: {}
        "404": {$ref: "#/components/responses/NoEntry"}
        "409": {$ref: "#/components/responses/WrongKind"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: forgetFrame
      tags: [Patterns]
      summary: Forget a frame
      description: The examples that were cut from it go too, unless another frame has them.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      x-setup: framed
      x-sample: |
        curl -X DELETE 'http://localhost:8080/v1/models/api-sample/frames/1'
      responses:
        "204":
          description: The frame is forgotten.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
        "404": {$ref: "#/components/responses/NoEntry"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/clusters:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listClusters
      tags: [Clusters]
      summary: List the clusters
      description: They come in the order of their ids.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/only_label"
        - $ref: "#/components/parameters/include_in_entry"
      x-setup: clustered
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/clusters'
      responses:
        "200":
          description: A page of clusters.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterPage"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/models/{name}/clusters/{id}:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/id"
    get:
      operationId: showCluster
      tags: [Clusters]
      summary: Show a cluster
      description: >-
        Gives its prototype as `bits` or a `vector` or, with `Accept: image/png`, as a picture.
      parameters:
        - $ref: "#/components/parameters/include_in_entry"
      x-setup: clustered
      x-sample: |
        curl 'http://localhost:8080/v1/models/api-sample/clusters/0'
      responses:
        "200":
          description: The cluster.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Cluster"}
            image/png: {}
        "404": {$ref: "#/components/responses/NoEntry"}
        "406": {$ref: "#/components/responses/NoPicture"}
        "409": {$ref: "#/components/responses/WrongKind"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: nameCluster
      tags: [Clusters]
      summary: Name a cluster
      description: Its results then carry the label. A null label takes the name away.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      requestBody: {$ref: "#/components/requestBodies/NewLabel"}
      x-setup: clustered
      x-sample: |
        curl -X PATCH 'http://localhost:8080/v1/models/api-sample/clusters/0' -d '{"label": "stop"}'
      responses:
        "200":
          description: The cluster, with its new label.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Cluster"}
        "404": {$ref: "#/components/responses/NoEntry"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: dropCluster
      tags: [Clusters]
      summary: Drop a cluster
      description: >-
        The others keep their ids and prototypes. In a reply that an `Idempotency-Key` replays, its
        label and data become null.
      security: [{writeKey: []}]
      parameters:
        - $ref: "#/components/parameters/If-Match"
        - $ref: "#/components/parameters/If-None-Match"
      x-setup: clustered
      x-sample: |
        curl -X DELETE 'http://localhost:8080/v1/models/api-sample/clusters/0'
      responses:
        "204":
          description: The cluster is gone.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
        "404": {$ref: "#/components/responses/NoEntry"}
        "409": {$ref: "#/components/responses/WrongKind"}
        "412": {$ref: "#/components/responses/RevisionMismatch"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/jobs:
    get:
      operationId: listJobs
      tags: [Jobs]
      summary: List the jobs
      description: Those that wait or run, the oldest first, and then those that have ended and are
        still kept, the newest first. Each comes without its `result`.
      x-sample: |
        curl 'http://localhost:8080/v1/jobs'
      responses:
        "200":
          description: The jobs.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobList"}
        default: {$ref: "#/components/responses/Error"}

  /v1/jobs/{id}:
    parameters:
      - name: id
        in: path
        required: true
        description: The job's id, from the reply that accepted it.
        schema: {type: string}
    get:
      operationId: showJob
      tags: [Jobs]
      summary: Follow a job
      description: >-
        Gives its progress and, once it has ended, its result or error. A job is kept for up to an
        hour after its end, and not across a restart.
      x-setup: taught
      x-sample: |
        job=$(curl -s -X POST -H 'Prefer: respond-async' 'http://localhost:8080/v1/models/api-sample/evaluate' | jq -r .id)
        curl "http://localhost:8080/v1/jobs/$job"
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "404": {$ref: "#/components/responses/NoJob"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: cancelJob
      tags: [Jobs]
      summary: Cancel a job
      description: >-
        A cancelled job stores nothing. One that is already being written to disk runs to its end, so
        look at `status`. Cancelling a job that changes a model takes the write key.
      x-setup: taught
      x-sample: |
        job=$(curl -s -X POST -H 'Prefer: respond-async' 'http://localhost:8080/v1/models/api-sample/evaluate' | jq -r .id)
        curl -X DELETE "http://localhost:8080/v1/jobs/$job"
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "404": {$ref: "#/components/responses/NoJob"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v1/jobs/{id}/result:
    parameters:
      - name: id
        in: path
        required: true
        description: The job's id, from the reply that accepted it.
        schema: {type: string}
    get:
      operationId: jobResult
      tags: [Jobs]
      summary: Get a job's reply
      description: >-
        Gives the reply that the request would have had, with its status and in its format, also if
        that is an error. Until the job has ended it answers `job_unfinished`.
      x-setup: taught
      x-sample: |
        job=$(curl -s -X POST -H 'Prefer: respond-async' 'http://localhost:8080/v1/models/api-sample/evaluate' | jq -r .id)
        until curl -s "http://localhost:8080/v1/jobs/$job" | jq -e .http_status; do sleep 0.1; done
        curl "http://localhost:8080/v1/jobs/$job/result"
      responses:
        "200":
          description: The reply.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job/properties/result"}
            application/geo+json: {}
            application/x-tar: {}
            text/csv: {}
        "201":
          description: The model that the job made.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "404": {$ref: "#/components/responses/NoJob"}
        "409": {$ref: "#/components/responses/Error"}
        "412": {$ref: "#/components/responses/Error"}
        "415": {$ref: "#/components/responses/Error"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v2:
    get:
      operationId: v2Server
      tags: [Open Inference Protocol]
      summary: Describe the server
      x-sample: |
        curl 'http://localhost:8080/v2'
      responses:
        "200":
          description: Its name, version and extensions.
          content:
            application/json:
              schema:
                type: object
                required: [name, version, extensions]
                additionalProperties: false
                properties:
                  name: {const: engram}
                  version: {type: string}
                  extensions: {type: array, items: {enum: [binary_tensor_data, model_configuration]}}
        default: {$ref: "#/components/responses/Error"}

  /v2/health/live:
    get:
      operationId: v2Live
      tags: [Open Inference Protocol]
      summary: Ask whether the server is alive
      security: []
      x-sample: |
        curl 'http://localhost:8080/v2/health/live'
      responses:
        "200":
          description: It is alive.
          content:
            application/json:
              schema: {const: {live: true}}
        default: {$ref: "#/components/responses/Error"}

  /v2/health/ready:
    get:
      operationId: v2Ready
      tags: [Open Inference Protocol]
      summary: Ask whether the server is ready
      security: []
      x-sample: |
        curl 'http://localhost:8080/v2/health/ready'
      responses:
        "200":
          description: It is ready.
          content:
            application/json:
              schema: {const: {ready: true}}
        default: {$ref: "#/components/responses/Error"}

  /v2/repository/index:
    post:
      operationId: v2Index
      tags: [Open Inference Protocol]
      summary: List the models, as Triton does
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                ready: {type: boolean, description: Lists only the models that can answer.}
            example: {ready: true}
      x-sample: |
        curl -X POST 'http://localhost:8080/v2/repository/index'
      responses:
        "200":
          description: The models, by name.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [name, version, state, reason]
                  additionalProperties: false
                  properties:
                    name: {$ref: "#/components/schemas/Name"}
                    version: {const: "1"}
                    state: {enum: [READY, UNAVAILABLE]}
                    reason: {type: string, description: "Why it cannot answer, or empty."}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: v2Model
      tags: [Open Inference Protocol]
      summary: Describe a model's tensors
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v2/models/api-sample'
      responses:
        "200": {$ref: "#/components/responses/V2Model"}
        "404": {$ref: "#/components/responses/NoModel"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/config:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: v2Config
      tags: [Open Inference Protocol]
      summary: Describe a model as Triton's configuration
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v2/models/api-sample/config'
      responses:
        "200": {$ref: "#/components/responses/V2Config"}
        "404": {$ref: "#/components/responses/NoModel"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/ready:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: v2ModelReady
      tags: [Open Inference Protocol]
      summary: Ask whether a model can answer
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v2/models/api-sample/ready'
      responses:
        "200": {$ref: "#/components/responses/V2ModelReady"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409": {$ref: "#/components/responses/EmptyModel"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/infer:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: v2Infer
      tags: [Open Inference Protocol]
      summary: Recognise or detect, in pictures or decoded pixels
      description: >-
        Gives one row of each output for each picture or box. A bad one fails alone, and the output
        `error` says why; if all of them fail, the request does. A request that asks for the output
        `box` and sends no `boxes` is a detection, with a row for each thing that is found.
      parameters:
        - $ref: "#/components/parameters/Inference-Header-Content-Length"
      requestBody: {$ref: "#/components/requestBodies/V2Inference"}
      x-setup: taught
      x-sample: |
        picture=$(curl -s 'http://localhost:8080/console/examples/signs/stop.png' | base64 | tr -d '\n')
        curl 'http://localhost:8080/v2/models/api-sample/infer' -d '{"inputs": [
          {"name": "image", "datatype": "BYTES", "shape": [1], "data": ["'"$picture"'"]}]}'
      responses:
        "200": {$ref: "#/components/responses/V2Inference"}
        "404": {$ref: "#/components/responses/NoModel"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model has learned nothing yet, or cannot detect yet.
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/versions/{version}:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/version"
    get:
      operationId: v2Version
      tags: [Open Inference Protocol]
      summary: Describe a model's tensors, by version
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v2/models/api-sample/versions/1'
      responses:
        "200": {$ref: "#/components/responses/V2Model"}
        "404": {$ref: "#/components/responses/NoVersion"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/versions/{version}/config:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/version"
    get:
      operationId: v2VersionConfig
      tags: [Open Inference Protocol]
      summary: Describe a model as Triton's configuration, by version
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v2/models/api-sample/versions/1/config'
      responses:
        "200": {$ref: "#/components/responses/V2Config"}
        "404": {$ref: "#/components/responses/NoVersion"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/versions/{version}/ready:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/version"
    get:
      operationId: v2VersionReady
      tags: [Open Inference Protocol]
      summary: Ask whether a model can answer, by version
      x-setup: taught
      x-sample: |
        curl 'http://localhost:8080/v2/models/api-sample/versions/1/ready'
      responses:
        "200": {$ref: "#/components/responses/V2ModelReady"}
        "404": {$ref: "#/components/responses/NoVersion"}
        "409": {$ref: "#/components/responses/EmptyModel"}
        default: {$ref: "#/components/responses/Error"}

  /v2/models/{name}/versions/{version}/infer:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/version"
    post:
      operationId: v2VersionInfer
      tags: [Open Inference Protocol]
      summary: Recognise or detect, by version
      parameters:
        - $ref: "#/components/parameters/Inference-Header-Content-Length"
      requestBody: {$ref: "#/components/requestBodies/V2Inference"}
      x-setup: taught
      x-sample: |
        picture=$(curl -s 'http://localhost:8080/console/examples/signs/stop.png' | base64 | tr -d '\n')
        curl 'http://localhost:8080/v2/models/api-sample/versions/1/infer' -d '{"inputs": [
          {"name": "image", "datatype": "BYTES", "shape": [1], "data": ["'"$picture"'"]}]}'
      responses:
        "200": {$ref: "#/components/responses/V2Inference"}
        "404": {$ref: "#/components/responses/NoVersion"}
        "409":
          $ref: "#/components/responses/Error"
          description: The model has learned nothing yet, or cannot detect yet.
        "415": {$ref: "#/components/responses/UnsupportedFormat"}
        "507": {$ref: "#/components/responses/DiskFull"}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: health
      tags: [Daemon]
      summary: Ask whether the daemon is alive
      security: []
      x-sample: |
        curl 'http://localhost:8080/healthz'
      responses:
        "200":
          description: It is alive.
          content:
            application/json:
              schema: {const: {status: ok}}
        default: {$ref: "#/components/responses/Error"}

  /readyz:
    get:
      operationId: readiness
      tags: [Daemon]
      summary: Ask whether the daemon takes requests
      description: Answers 503 once it is stopping.
      security: []
      x-sample: |
        curl 'http://localhost:8080/readyz'
      responses:
        "200":
          description: It is ready.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                additionalProperties: false
                properties:
                  status: {const: ready}
                  revision:
                    type: integer
                    description: On a replica, the latest revision that it serves.
                  lag_seconds:
                    type: number
                    description: On a replica, how far it is behind its writer.
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      tags: [Daemon]
      summary: Read the metrics
      description: Requests, latency, queue depth, unknowns and model sizes.
      x-sample: |
        curl 'http://localhost:8080/metrics'
      responses:
        "200":
          description: Prometheus text.
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      operationId: spec
      tags: [Daemon]
      summary: Read this file
      security: []
      x-sample: |
        curl 'http://localhost:8080/openapi.yaml'
      responses:
        "200":
          description: The OpenAPI document.
          content:
            application/yaml: {}
        default: {$ref: "#/components/responses/Error"}

  /:
    get:
      operationId: console
      tags: [Daemon]
      summary: Open the console
      security: []
      x-sample: |
        curl 'http://localhost:8080/'
      responses:
        "200":
          description: The console's page.
          content:
            text/html: {}
        default: {$ref: "#/components/responses/Error"}

  /console/{path}:
    get:
      operationId: consoleFile
      tags: [Daemon]
      summary: Read one of the console's files
      security: []
      parameters:
        - name: path
          in: path
          required: true
          description: The file's path, which may hold slashes.
          schema: {type: string}
          example: examples/signs/stop.png
      x-sample: |
        curl -o api-sample.png 'http://localhost:8080/console/examples/signs/stop.png'
      responses:
        "200":
          description: The file.
          content:
            text/html: {}
            text/css: {}
            text/javascript: {}
            application/json: {schema: {type: object}}
            image/jpeg: {}
            image/png: {}
            image/svg+xml: {}
            video/mp4: {}
            application/gpx+xml: {}
        "404":
          $ref: "#/components/responses/Error"
          description: There is no such file.
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    writeKey:
      type: http
      scheme: bearer
      description: >-
        The key in `ENGRAM_API_KEY`, which allows everything. A daemon that was started with no key
        asks for none.
    readKey:
      type: http
      scheme: bearer
      description: The key in `ENGRAM_READ_KEY`, which allows whatever changes nothing.

  parameters:
    name:
      name: name
      in: path
      required: true
      description: The model's name.
      schema: {$ref: "#/components/schemas/Name"}
      example: api-sample
    id:
      name: id
      in: path
      required: true
      description: The id of the pattern, cluster or frame.
      schema: {$ref: "#/components/schemas/Id"}
    version:
      name: version
      in: path
      required: true
      description: A model has one version, which is always its latest revision.
      schema: {const: "1"}
    limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: {type: integer, minimum: 1, maximum: 10000, default: 100}
    cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: {type: string}
    label:
      name: label
      in: query
      description: The label of every picture, and of every JSON input that has none of its own.
      schema: {$ref: "#/components/schemas/Label"}
      example: stop
    label_from:
      name: label_from
      in: query
      description: >-
        Labels each file by its name, less the extension, or by its own folder. By default annotations
        give the labels, or else folders that differ, or else, in a form, the names (not on `photo`).
      schema: {enum: [name, folder]}
    charset:
      name: charset
      in: query
      description: >-
        The code page of annotations and tables that state none themselves, and of the names that
        an archive does not mark as UTF-8. Without it, only a name in UTF-8 can become a label.
      schema:
        enum:
          - cp437
          - cp737
          - cp775
          - cp850
          - cp852
          - cp855
          - cp857
          - cp862
          - cp866
          - cp874
          - cp932
          - cp936
          - cp949
          - cp950
          - cp1250
          - cp1251
          - cp1252
          - cp1253
          - cp1254
          - cp1256
          - cp1257
    split:
      name: split
      in: query
      description: >-
        Which part to use of a dataset that has splits. By default `train` takes `train`, `evaluate`
        takes `test` if that has labels and else `val`, and other routes take `all`.
      schema: {enum: [train, val, test, all]}
    assume:
      name: assume
      in: query
      description: >-
        How to read annotations that can be read in two ways; at most one of each pair. What is
        chosen here is not listed in `assumed`.
      schema:
        type: array
        items:
          enum: [upright_boxes, stored_boxes, scaled_boxes, unscaled_boxes, polygons, extra_numbers,
                 crops, frames, empty_frames, unannotated_frames]
    label_level:
      name: label_level
      in: query
      description: Which folder gives the label. 1 is the picture's own, and 2 its parent.
      schema: {type: integer, minimum: 1, maximum: 32}
    label_column:
      name: label_column
      in: query
      description: Which column of a table is the label, by its heading or else its number from 1.
      schema: {type: string}
    header:
      name: header
      in: query
      description: Whether a table has a header. It is needed only if that is a row of numbers.
      schema: {type: boolean}
    skip_damaged:
      name: skip_damaged
      in: query
      description: Lists damaged pictures in `skipped`, and uses the rest.
      schema: {type: boolean, default: false}
    fps:
      name: fps
      in: query
      description: >-
        How many frames a second of a video to look at. By default `detect` looks at all, and
        `background` keeps one a second, spread out to 100 in a longer video.
      schema: {type: number, minimum: 0.001, maximum: 1000}
    dry_run:
      name: dry_run
      in: query
      description: Gives the same reply, but changes nothing.
      schema: {type: boolean, default: false}
    negative:
      name: negative
      in: query
      description: >-
        Marks every input as showing none of the labels. `photo` learns to call such inputs unknown,
        and `evaluate` expects them to be.
      schema: {type: boolean, default: false}
    negative_label:
      name: negative_label
      in: query
      description: >-
        Marks the inputs that have this label, such as a folder's name, as negative. Composed and
        decomposed accents match each other. It is an error if no input has it.
      schema: {$ref: "#/components/schemas/Label"}
      example: background
    only_label:
      name: label
      in: query
      description: Only those with this label.
      schema: {$ref: "#/components/schemas/Label"}
    only_negative:
      name: negative
      in: query
      description: Only the negative examples. It does not go with `label`.
      schema: {type: boolean, default: false}
    only_batch:
      name: batch
      in: query
      description: Only those whose earliest batch this is.
      schema: {$ref: "#/components/schemas/Batch"}
    only_source:
      name: source
      in: query
      description: Only those that came from the input with this `id`, of which 4,096 bytes are kept.
      schema: {type: string}
    box:
      name: box
      in: query
      description: >-
        For a lone picture, a box as `x1,y1,x2,y2` in pixels, with x2 and y2 exclusive. Repeat it for
        more boxes; each counts as an input.
      schema: {type: array, items: {type: string}}
      example: ["10,20,74,84"]
    min_size:
      name: min_size
      in: query
      description: >-
        The smallest object to look for in a frame, in pixels, as the square root of its box's area.
        By default it follows from what was taught.
      schema: {type: integer, minimum: 8, maximum: 65536}
    max_size:
      name: max_size
      in: query
      description: The largest object to look for, in the same way. By default any that fits.
      schema: {type: integer, minimum: 8, maximum: 65536}
    min_score:
      name: min_score
      in: query
      description: Stands in for the model's `min_score`. Not for the kinds that cluster.
      schema: {$ref: "#/components/schemas/Share"}
    include_in_result:
      name: include
      in: query
      description: >-
        Adds to each result the settled state, or the winning pattern or prototype, as `bits`, a
        `vector` (`art2`) or an `image`; and the `trace` of the steps that led there (not `photo`).
        On `photo`, `embedding` adds that and its `fit`.
      explode: false
      schema: {type: array, items: {enum: [bits, vector, image, trace, embedding]}}
    include_in_model:
      name: include
      in: query
      description: >-
        Adds a number that stays with a model through changes and renames, and that no other model of
        the database ever has. So a client can tell a model from a later one of the same name.
      explode: false
      schema: {type: array, items: {enum: [id]}}
    include_in_frame:
      name: include
      in: query
      description: Adds the picture that is kept, as a JPEG. Teaching that again replaces its objects.
      explode: false
      schema: {type: array, items: {enum: [image]}}
    include_in_entry:
      name: include
      in: query
      description: Adds what is stored, as `bits`, a `vector` (`art2`) or an `image`.
      explode: false
      schema: {type: array, items: {enum: [bits, vector, image]}}
    If-Match:
      name: If-Match
      in: header
      description: An `ETag`. The change is made only if the model is still at that revision.
      schema: {type: string}
      example: '"7"'
    If-None-Match:
      name: If-None-Match
      in: header
      description: >-
        `*` makes the change only if the model does not exist, and an `ETag` only if the model is at
        another revision.
      schema: {type: string}
    Prefer:
      name: Prefer
      in: header
      description: Runs the request as a job, and answers 202 as soon as its body has arrived.
      schema: {const: respond-async}
    Inference-Header-Content-Length:
      name: Inference-Header-Content-Length
      in: header
      description: With binary tensors, the length of the JSON that begins the body.
      schema: {type: integer, minimum: 1}

  headers:
    ETag:
      description: The model's revision, in quotes.
      required: true
      schema: {type: string, pattern: '^"[0-9]+"$'}
    Location:
      description: The path of what was created.
      required: true
      schema: {type: string}

  requestBodies:
    Inputs:
      description: >-
        One picture or video, an archive, a table, a form of files, or JSON. The bytes say which it is.
        A table's columns are matched by heading with the first headed table that the model learned from.
        JSON is listed under `application/*`, since some generators of clients would offer nothing else.
      content:
        application/octet-stream: {schema: {type: string, format: binary}}
        application/*:
          schema: {$ref: "#/components/schemas/Inputs"}
        multipart/form-data:
          schema:
            type: object
            properties:
              image:
                description: Pictures, videos and archives, or tables, under any name but `label`.
                type: array
                items: {type: string, format: binary}
              label:
                description: One label for all the files, or one for each, in order.
                type: array
                items: {$ref: "#/components/schemas/Label"}
        image/png: {schema: {type: string, format: binary}}
        image/jpeg: {schema: {type: string, format: binary}}
        image/webp: {schema: {type: string, format: binary}}
        image/bmp: {schema: {type: string, format: binary}}
        image/tiff: {schema: {type: string, format: binary}}
        image/gif: {schema: {type: string, format: binary}}
        image/x-portable-anymap: {schema: {type: string, format: binary}}
        image/svg+xml: {schema: {type: string, format: binary}}
        video/mp4: {schema: {type: string, format: binary}}
        video/quicktime: {schema: {type: string, format: binary}}
        video/x-matroska: {schema: {type: string, format: binary}}
        video/x-msvideo: {schema: {type: string, format: binary}}
        video/mp2t: {schema: {type: string, format: binary}}
        text/csv: {schema: {type: string, format: binary}}
        text/tab-separated-values: {schema: {type: string, format: binary}}
        application/x-npy: {schema: {type: string, format: binary}}
        application/x-tar: {schema: {type: string, format: binary}}
        application/gzip: {schema: {type: string, format: binary}}
        application/zip: {schema: {type: string, format: binary}}
    NewLabel:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [label]
            additionalProperties: false
            properties:
              label: {$ref: "#/components/schemas/OptionalLabel"}
          example: {label: give-way}
    V2Inference:
      description: >-
        JSON, which the bytes of any binary tensors follow, in order. The whole may be compressed
        with gzip or deflate.
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/V2Request"}
        application/octet-stream: {}

  responses:
    Error:
      description: >-
        Any route may answer 400 (a bad request), 401 (a missing or wrong key), 403 (the read key, a
        read-only daemon or a foreign web page), 413, 414 or 431 (past a limit), 500 (a fault of
        the daemon or its disk) or 503 (busy, short of memory or stopping).
      headers:
        Retry-After:
          description: With 503, the seconds to wait.
          schema: {type: integer}
        WWW-Authenticate:
          description: With 401, the scheme `Bearer`.
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    NoModel:
      $ref: "#/components/responses/Error"
      description: There is no such model.
    NoEntry:
      $ref: "#/components/responses/Error"
      description: There is no such model, or it has no such id.
    NoVersion:
      $ref: "#/components/responses/Error"
      description: There is no such model, or the version is not 1.
    NoJob:
      $ref: "#/components/responses/Error"
      description: There is no such job, or it is no longer kept.
    NoPicture:
      $ref: "#/components/responses/Error"
      description: A picture is wanted of a model of plain vectors, or of several results.
    WrongKind:
      $ref: "#/components/responses/Error"
      description: The route is not for this kind of model.
    EmptyModel:
      $ref: "#/components/responses/Error"
      description: The model has learned nothing yet.
    RevisionMismatch:
      $ref: "#/components/responses/Error"
      description: "`If-Match` or `If-None-Match` rules the change out."
    UnsupportedFormat:
      $ref: "#/components/responses/Error"
      description: >-
        The body, or a file in it, is in a format that Engram does not read, or needs a converter
        that is not installed.
    DiskFull:
      $ref: "#/components/responses/Error"
      description: The disk is full. Nothing has changed.
    Model:
      description: The model.
      headers:
        ETag: {$ref: "#/components/headers/ETag"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Model"}
    CreatedModel:
      description: The new model.
      headers:
        ETag: {$ref: "#/components/headers/ETag"}
        Location: {$ref: "#/components/headers/Location"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Model"}
    Accepted:
      description: The request runs as a job, which `Location` names.
      headers:
        Location: {$ref: "#/components/headers/Location"}
        Preference-Applied:
          required: true
          schema: {const: respond-async}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Job:
      description: The job.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    V2Model:
      description: The tensors that the model takes and gives.
      content:
        application/json:
          schema:
            type: object
            required: [name, versions, platform, inputs, outputs]
            additionalProperties: false
            properties:
              name: {$ref: "#/components/schemas/Name"}
              versions: {const: ["1"]}
              platform: {type: string, description: "`engram_` and the model's kind."}
              inputs: {type: array, items: {$ref: "#/components/schemas/V2TensorForm"}}
              outputs: {type: array, items: {$ref: "#/components/schemas/V2TensorForm"}}
    V2Config:
      description: The same tensors as in the model's description, in Triton's words.
      content:
        application/json:
          schema:
            type: object
            required: [name, platform, max_batch_size, input, output]
            additionalProperties: false
            properties:
              name: {$ref: "#/components/schemas/Name"}
              platform: {type: string}
              max_batch_size: {const: 0, description: Each shape holds its own batch size.}
              input: {type: array, items: {$ref: "#/components/schemas/V2TensorConfig"}}
              output: {type: array, items: {$ref: "#/components/schemas/V2TensorConfig"}}
    V2ModelReady:
      description: The model has been taught, and can answer.
      content:
        application/json:
          schema:
            type: object
            required: [name, ready]
            additionalProperties: false
            properties:
              name: {$ref: "#/components/schemas/Name"}
              ready: {const: true}
    V2Inference:
      description: JSON, which the bytes of any binary outputs follow, in order.
      headers:
        ETag: {$ref: "#/components/headers/ETag"}
        Inference-Header-Content-Length:
          description: With binary outputs, the length of the JSON.
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/V2Reply"}
        application/octet-stream: {}

  schemas:
    Name:
      description: Up to 64 letters, digits, dots, dashes and underscores.
      type: string
      pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
    Label:
      description: Up to 256 bytes of UTF-8, with no control characters. White space at its ends is dropped.
      type: string
      minLength: 1
      maxLength: 256
    OptionalLabel:
      description: A label, or null for none.
      type: [string, "null"]
      minLength: 1
      maxLength: 256
    Id:
      description: Patterns count from 1 and clusters from 0. An id is never used twice in a model.
      type: integer
      minimum: 0
    OptionalId:
      type: [integer, "null"]
      minimum: 0
    Count:
      type: integer
      minimum: 0
    Share:
      type: number
      minimum: 0
      maximum: 1
    OptionalShare:
      type: [number, "null"]
      minimum: 0
      maximum: 1
    Overlap:
      type: number
      minimum: -1
      maximum: 1
    Revision:
      description: >-
        Rises with each change of content or settings, and not with a refit. It never repeats, in any
        model of the database.
      type: integer
      minimum: 1
    NextCursor:
      description: The `cursor` of the next page; null on the last.
      type: [string, "null"]
      pattern: "^[A-Za-z0-9_-]+$"
    Bits:
      description: A 0 or 1 for each bit, row by row; 1 is ink.
      type: string
      pattern: "^[01]+$"
    Vector:
      description: A prototype of unit length.
      type: array
      items: {type: number}
    Image:
      description: A PNG file in base64.
      type: string
      contentEncoding: base64
      contentMediaType: image/png
    Box:
      description: "`[x1, y1, x2, y2]` in pixels of the upright frame, with x2 and y2 exclusive."
      type: array
      items: {type: number}
      minItems: 4
      maxItems: 4
    Batch:
      description: The number of one `train` request.
      type: integer
      minimum: 0
    Time:
      description: A time in UTC.
      type: string
      format: date-time
    Skipped:
      description: >-
        The names of the files that were passed over, at most 10,000: those that are neither pictures
        nor annotations, pictures that lie beside the label folders and, with `skip_damaged`, damaged
        ones.
      type: array
      items: {type: string}
    LeftOut:
      description: The pictures and objects of a dataset that were not used, counted by reason.
      type: array
      items: {$ref: "#/components/schemas/Note"}
    Assumed:
      description: >-
        What was taken for granted about labels, or about annotations that could not be taken
        literally. The parameter `assume` chooses another reading.
      type: array
      items: {$ref: "#/components/schemas/Note"}
    Note:
      type: object
      required: [reason, count, first]
      additionalProperties: false
      properties:
        reason: {type: string}
        count: {type: integer, minimum: 1}
        first:
          description: The path of the first file that it concerns.
          type: [string, "null"]
    Split:
      description: The split that was used, if the dataset has splits and one was picked.
      enum: [train, val, test]
    Stable:
      description: On `hopfield`, how many of the stored patterns are fixed points.
      type: integer
      minimum: 0
    CalibratedMinScore:
      description: On `photo`, the threshold that applies while `min_score` is `"auto"`.
      type: number
      minimum: 0
      maximum: 1
    RefitPending:
      description: >-
        On `photo`, whether a fit, the detector's included, has yet to catch up with the examples. It
        clears by itself, and recall sees every change meanwhile.
      type: boolean

    Error:
      type: object
      required: [error, code]
      additionalProperties: false
      properties:
        error: {$ref: "#/components/schemas/ErrorMessage"}
        code: {$ref: "#/components/schemas/ErrorCode"}
        damaged:
          description: Every picture that could not be used, up to 10,000, if that is the cause.
          type: array
          items:
            type: object
            required: [input, id, error, code]
            additionalProperties: false
            properties:
              input: {type: integer, minimum: 0}
              id: {type: [string, number, "null"]}
              error: {$ref: "#/components/schemas/ErrorMessage"}
              code: {$ref: "#/components/schemas/ErrorCode"}
      examples:
        - error: "input 0: it has no label; add ?label=NAME to the URL"
          code: missing_label
    ErrorMessage:
      description: A sentence that names the cause, and the input if there is one.
      type: string
      minLength: 1
    ErrorCode:
      description: A stable name for the cause.
      enum:
        - bad_request
        - invalid_json
        - invalid_parameter
        - invalid_setting
        - invalid_name
        - invalid_input
        - invalid_label
        - invalid_box
        - invalid_picture
        - invalid_video
        - invalid_archive
        - invalid_multipart
        - invalid_table
        - invalid_annotation
        - invalid_export
        - wrong_length
        - missing_label
        - no_inputs
        - unauthorized
        - forbidden
        - foreign_origin
        - read_only
        - not_found
        - model_not_found
        - method_not_allowed
        - not_acceptable
        - model_exists
        - fixed_setting
        - wrong_kind
        - empty_model
        - no_detector
        - label_conflict
        - model_full
        - job_unfinished
        - cancelled
        - revision_mismatch
        - body_too_large
        - picture_too_large
        - archive_too_large
        - too_many_inputs
        - reply_too_large
        - url_too_long
        - unsupported_format
        - idempotency_key_reused
        - headers_too_large
        - internal
        - storage_error
        - out_of_memory
        - busy
        - stopping
        - disk_full

    Settings:
      description: >-
        Every setting is optional, and null stands for its default. A setting of another kind is an
        error.
      type: object
      additionalProperties: false
      properties:
        kind: {$ref: "#/components/schemas/Kind"}
        input: {$ref: "#/components/schemas/InputSettings"}
        min_score: {$ref: "#/components/schemas/MinScore"}
        align: {$ref: "#/components/schemas/Align"}
        topology: {$ref: "#/components/schemas/TopologySettings"}
        rule: {$ref: "#/components/schemas/Rule"}
        update: {$ref: "#/components/schemas/Update"}
        max_sweeps: {$ref: "#/components/schemas/MaxSweeps"}
        vigilance: {$ref: "#/components/schemas/Vigilance"}
        max_clusters: {$ref: "#/components/schemas/MaxClusters"}
        learning_rate: {$ref: "#/components/schemas/LearningRate"}
        alpha: {$ref: "#/components/schemas/Alpha"}
        theta: {$ref: "#/components/schemas/Theta"}
    Kind:
      description: >-
        `hopfield` names and restores noisy black-and-white patterns; `hamming` only names them, but
        holds a million; `photo` names camera crops, and finds them in frames; `art1` clusters bits;
        `art2` clusters real vectors and grey pictures.
      enum: [hopfield, hamming, photo, art1, art2]
      default: hopfield
    InputSettings:
      description: >-
        Either `width` and `height`, to which pictures are resized, or `length` for plain vectors. It
        comes to at most 65,536 values. Not for `photo`.
      type: object
      additionalProperties: false
      properties:
        width: {type: integer, minimum: 1, maximum: 65536, default: 50}
        height: {type: integer, minimum: 1, maximum: 65536, default: 50}
        length: {type: integer, minimum: 1, maximum: 65536}
        threshold:
          description: Pixels darker than this are ink; `otsu` chooses for each picture. Not for `art2`.
          oneOf: [{const: otsu}, {type: integer, minimum: 0, maximum: 255}]
          default: otsu
        ink:
          description: >-
            For `art1` and `art2`, the shade that is ink. `auto` becomes one of the others with the
            first pictures, by their borders, or `dark` if `threshold` is a number.
          enum: [auto, dark, light]
          default: auto
    MinScore:
      description: >-
        For the kinds that train, the score below which an input is unknown. With `"auto"`, `photo`
        calibrates it, and `hopfield` and `hamming` refuse what could be noise or has another shape.
      oneOf: [{type: number, minimum: 0, maximum: 1}, {const: auto}]
      default: auto
    Align:
      description: >-
        For `hopfield` and `hamming` models of pictures, whether an input that fits badly where it
        lies is shifted and scaled to fit.
      enum: [auto, never]
      default: auto
    TopologySettings:
      description: For `hopfield`, the graph that joins the neurons.
      type: object
      additionalProperties: false
      properties:
        type: {$ref: "#/components/schemas/GraphType"}
        k:
          description: >-
            The neighbours of a neuron on the ring, an even number. With `"auto"` it grows with the
            patterns; a number is never changed.
          oneOf: [{const: auto}, {type: integer, minimum: 2, maximum: 65536, multipleOf: 2}]
          default: auto
        p:
          $ref: "#/components/schemas/Share"
          description: The chance of a shortcut for each edge of the ring.
          default: 1
        seed:
          description: The same seed gives the same graph, and the same order of `async` updates.
          type: integer
          minimum: 0
          maximum: 9007199254740991
          default: 1
    GraphType:
      description: A ring with shortcuts added, a ring with edges moved, or every pair joined.
      enum: [newman_watts, watts_strogatz, full]
      default: newman_watts
    Rule:
      description: For `hopfield`. `hebb` is the published rule, and merges patterns that look alike.
      enum: [projection, hebb]
      default: projection
    Update:
      description: For `hopfield`, whether the neurons change all at once or one at a time.
      enum: [sync, async]
      default: sync
    MaxSweeps:
      description: For `hopfield`, the sweeps after which recall stops; fewer on a very large network.
      type: integer
      minimum: 1
      maximum: 10000
      default: 100
    Vigilance:
      $ref: "#/components/schemas/Share"
      description: >-
        For `art1` (where it is below 1) and `art2`, how well an input must match a cluster to join
        it. Higher gives more clusters.
    MaxClusters:
      description: For `art1` and `art2`. Once it is reached, an input that matches none gets none.
      type: integer
      minimum: 1
      maximum: 1000000
      default: 10000
    LearningRate:
      $ref: "#/components/schemas/Share"
      description: For `art2`, how far a prototype moves toward an input.
    Alpha:
      $ref: "#/components/schemas/Share"
      description: For `art2`, the weight of a new cluster's bid; at most 1/√length.
    Theta:
      $ref: "#/components/schemas/Share"
      description: For `art2`, the level up to which a unit vector's values count as 0; below 1/√length.

    Model:
      description: A model's name, the settings of its kind, and its state.
      type: object
      required: [name, kind, revision]
      oneOf: [{required: [pattern_count, min_score]}, {required: [cluster_count, vigilance]}]
      additionalProperties: false
      properties:
        name: {$ref: "#/components/schemas/Name"}
        id:
          $ref: "#/components/schemas/Id"
          description: Only with `include=id`.
        kind: {$ref: "#/components/schemas/Kind"}
        input: {$ref: "#/components/schemas/InputSettings"}
        min_score: {$ref: "#/components/schemas/MinScore"}
        align: {$ref: "#/components/schemas/Align"}
        topology: {$ref: "#/components/schemas/TopologySettings"}
        rule: {$ref: "#/components/schemas/Rule"}
        update: {$ref: "#/components/schemas/Update"}
        max_sweeps: {$ref: "#/components/schemas/MaxSweeps"}
        vigilance: {$ref: "#/components/schemas/Vigilance"}
        max_clusters: {$ref: "#/components/schemas/MaxClusters"}
        learning_rate: {$ref: "#/components/schemas/LearningRate"}
        alpha: {$ref: "#/components/schemas/Alpha"}
        theta: {$ref: "#/components/schemas/Theta"}
        pattern_count: {$ref: "#/components/schemas/Count"}
        cluster_count: {$ref: "#/components/schemas/Count"}
        frame_count:
          $ref: "#/components/schemas/Count"
          description: Its annotated frames, if it has any.
        stable: {$ref: "#/components/schemas/Stable"}
        calibrated_min_score: {$ref: "#/components/schemas/CalibratedMinScore"}
        refit_pending: {$ref: "#/components/schemas/RefitPending"}
        revision: {$ref: "#/components/schemas/Revision"}
      examples:
        - name: signs
          kind: hopfield
          input: {width: 50, height: 50, threshold: otsu}
          topology: {type: newman_watts, k: auto, p: 1, seed: 1}
          rule: projection
          update: sync
          max_sweeps: 100
          min_score: auto
          align: auto
          pattern_count: 12
          stable: 12
          revision: 2
    KindList:
      type: object
      required: [kinds]
      additionalProperties: false
      properties:
        kinds:
          type: array
          items:
            type: object
            required: [name, summary, entries, tasks, include, takes_negatives, labels_from_file_names, settings]
            additionalProperties: false
            properties:
              name: {$ref: "#/components/schemas/Kind"}
              summary: {type: string}
              entries: {enum: [patterns, clusters]}
              tasks:
                type: array
                items: {enum: [train, recall, evaluate, cluster, topology, noise_test, detect, survey, audit, discover]}
              include:
                description: What a result can include, under the default settings.
                type: array
                items: {type: string}
              takes_negatives: {type: boolean}
              labels_from_file_names:
                description: Whether a file that lies in no folder is labelled by its name.
                type: boolean
              settings:
                type: array
                items: {$ref: "#/components/schemas/SettingDescription"}
    SettingDescription:
      type: object
      required: [name, summary, type, minimum, maximum, words, default, change]
      additionalProperties: false
      properties:
        name: {type: string, description: "With a dot for nesting, as in `topology.k`."}
        summary: {type: string}
        type:
          description: The numbers that it takes; null if it takes only words.
          enum: [integer, number, null]
        minimum: {type: [number, "null"]}
        maximum: {type: [number, "null"]}
        words: {type: array, items: {type: string}}
        default:
          description: Its value when every setting is left out; null if it then has none.
          type: [string, number, "null"]
        change:
          description: Whether a `PATCH` of it applies at once, rebuilds the model, or is refused.
          enum: [applies, rebuilds, fixed]
    ModelPage:
      type: object
      required: [models, next_cursor]
      additionalProperties: false
      properties:
        models: {type: array, items: {$ref: "#/components/schemas/Model"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    Topology:
      type: object
      required: [type, k, p, seed, neurons, edge_count, mean_degree, clustering, path_length, connected, sampled]
      additionalProperties: false
      properties:
        type: {$ref: "#/components/schemas/GraphType"}
        k:
          $ref: "#/components/schemas/Count"
          description: The k in force.
        p: {$ref: "#/components/schemas/Share"}
        seed: {$ref: "#/components/schemas/Count"}
        neurons: {$ref: "#/components/schemas/Count"}
        edge_count: {$ref: "#/components/schemas/Count"}
        mean_degree: {type: number, minimum: 0}
        clustering:
          $ref: "#/components/schemas/Share"
          description: The mean of the neurons' clustering coefficients.
        path_length:
          description: The mean length of a shortest path, over the pairs that have one.
          type: number
          minimum: 0
        connected: {type: boolean}
        sampled:
          description: Whether `clustering` and `path_length` come from a seeded sample of neurons.
          type: boolean
        edges:
          description: Each edge once, as the numbers of its two neurons, the lower first.
          type: array
          items: {type: array, items: {type: integer}, minItems: 2, maxItems: 2}

    Inputs:
      type: object
      required: [inputs]
      additionalProperties: false
      properties:
        inputs:
          type: array
          minItems: 1
          maxItems: 10000
          items: {$ref: "#/components/schemas/Input"}
      examples:
        - inputs: [{bits: "1100", label: left}, {vector: [0, 0, 1, 1], label: right}]
    Input:
      description: It has one of `image`, `bits` and `vector`. A null member counts as absent.
      type: object
      oneOf: [{required: [image]}, {required: [bits]}, {required: [vector]}]
      additionalProperties: false
      properties:
        image:
          description: A picture file, in either base64 alphabet or as a `data:` URL.
          type: string
        bits:
          description: A 0 or 1 for each bit, row by row. White space is passed over.
          type: string
          pattern: '^[01 \t\r\n]+$'
        vector:
          description: 0 and 1, or -1 and 1; for `art2`, any numbers that are not negative.
          type: array
          items: {type: number}
        boxes:
          description: Parts of the `image`. Each is clamped to the frame, and counts as an input.
          type: array
          items: {$ref: "#/components/schemas/Box"}
        objects:
          description: >-
            Makes the `image` an annotated frame. Each object is an example, and the rest of the frame
            is background, so an empty list is a frame that shows nothing.
          type: array
          items:
            type: object
            required: [box, label]
            additionalProperties: false
            properties:
              box: {$ref: "#/components/schemas/Box"}
              label:
                $ref: "#/components/schemas/OptionalLabel"
                description: Null marks a region to ignore.
        label: {$ref: "#/components/schemas/Label"}
        negative:
          description: In place of a label, says that it shows none of them.
          type: boolean
        drawing:
          description: As `?drawing=` on `train`, which it overrules.
          type: boolean
        id: {$ref: "#/components/schemas/InputId"}
    InputId:
      description: What the input's results echo. That of an uploaded file is its name.
      type: [string, number]
    InputIndex:
      description: The input's place in the request, from 0.
      type: integer
      minimum: 0
    BoxIndex:
      description: The box's place among those of its input, from 0.
      type: integer
      minimum: 0

    Training:
      type: object
      required: [patterns, skipped, labels, batch, frame_count, added, relabelled, pattern_count, revision]
      additionalProperties: false
      properties:
        patterns:
          description: One for each input or box, in order.
          type: array
          items: {$ref: "#/components/schemas/Pattern"}
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
        batch:
          $ref: "#/components/schemas/Batch"
          description: The batch of this request. It is listed only if the request changed something.
        labels:
          description: Every label of this request, with the number of its examples.
          type: array
          items:
            type: object
            required: [label, count]
            additionalProperties: false
            properties:
              label: {$ref: "#/components/schemas/OptionalLabel"}
              count: {$ref: "#/components/schemas/Count"}
        frame_count:
          $ref: "#/components/schemas/Count"
          description: The frames of this request.
        frames:
          description: One for each of them, in order.
          type: array
          items:
            type: object
            required: [id, created]
            additionalProperties: false
            properties:
              id: {$ref: "#/components/schemas/Id"}
              created: {type: boolean, description: False if the model had it already.}
        added:
          $ref: "#/components/schemas/Count"
          description: How many of the patterns were new.
        relabelled:
          $ref: "#/components/schemas/Count"
          description: How many stored examples got another label.
        pattern_count: {$ref: "#/components/schemas/Count"}
        stable: {$ref: "#/components/schemas/Stable"}
        calibrated_min_score: {$ref: "#/components/schemas/CalibratedMinScore"}
        refit_pending: {$ref: "#/components/schemas/RefitPending"}
        revision: {$ref: "#/components/schemas/Revision"}
      examples:
        - patterns: [{id: 1, label: stop, created: true}]
          skipped: [signs/notes.txt]
          labels: [{label: stop, count: 1}]
          batch: 1
          frame_count: 0
          added: 1
          relabelled: 0
          pattern_count: 1
          stable: 1
          revision: 2
    Relabelling:
      type: object
      required: [relabelled, pattern_count, revision]
      additionalProperties: false
      properties:
        relabelled: {$ref: "#/components/schemas/Count"}
        pattern_count: {$ref: "#/components/schemas/Count"}
        stable: {$ref: "#/components/schemas/Stable"}
        calibrated_min_score: {$ref: "#/components/schemas/CalibratedMinScore"}
        refit_pending: {$ref: "#/components/schemas/RefitPending"}
        revision: {$ref: "#/components/schemas/Revision"}
    Forgetting:
      type: object
      required: [deleted, deleted_frames, relabelled, pattern_count, revision]
      additionalProperties: false
      properties:
        deleted: {$ref: "#/components/schemas/Count"}
        deleted_frames: {$ref: "#/components/schemas/Count"}
        relabelled:
          $ref: "#/components/schemas/Count"
          description: How many examples got an earlier label back.
        pattern_count: {$ref: "#/components/schemas/Count"}
        stable: {$ref: "#/components/schemas/Stable"}
        calibrated_min_score: {$ref: "#/components/schemas/CalibratedMinScore"}
        refit_pending: {$ref: "#/components/schemas/RefitPending"}
        revision: {$ref: "#/components/schemas/Revision"}

    Recall:
      type: object
      required: [results]
      additionalProperties: false
      properties:
        results:
          type: array
          items:
            anyOf:
              - $ref: "#/components/schemas/PatternResult"
              - $ref: "#/components/schemas/ClusterResult"
              - $ref: "#/components/schemas/FailedResult"
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
      examples:
        - results:
            - input: 0
              label: stop
              score: 0.37
              pattern_id: 12
              candidates: [{label: stop, score: 0.37, pattern_id: 12, distance: 750}]
              overlap: 1
              repetition: 1
              restored: true
              converged: true
              sweeps: 2
              settled_label: stop
    Discovery:
      type: object
      required: [results, groups]
      additionalProperties: false
      properties:
        results:
          type: array
          items:
            anyOf:
              - $ref: "#/components/schemas/PatternResult"
              - $ref: "#/components/schemas/FailedResult"
        groups:
          description: The groups of unknown inputs, the largest first.
          type: array
          items:
            type: object
            required: [group, count, input]
            additionalProperties: false
            properties:
              group:
                $ref: "#/components/schemas/Count"
                description: Its place in this list, from 0.
              count: {type: integer, minimum: 1}
              input:
                $ref: "#/components/schemas/InputIndex"
                description: Its most typical input.
              box: {$ref: "#/components/schemas/BoxIndex"}
              id: {$ref: "#/components/schemas/InputId"}
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
    Coco:
      description: The finds that have a label, as COCO's tools read them.
      type: object
      required: [licenses, info, categories, images, annotations]
      additionalProperties: false
      properties:
        licenses: {type: array, maxItems: 0, items: {}}
        info:
          description: Has `skipped`, `left_out` and `split`, as other replies do.
          type: object
        categories:
          description: Every label of the model, in the order of their names.
          type: array
          items:
            type: object
            required: [id, name]
            properties:
              id: {$ref: "#/components/schemas/Id"}
              name: {type: string}
        images:
          type: array
          items:
            type: object
            required: [id, file_name, width, height]
            properties:
              id: {$ref: "#/components/schemas/Id"}
              file_name: {type: string}
              width: {type: integer}
              height: {type: integer}
        annotations:
          type: array
          items:
            type: object
            required: [id, image_id, category_id, bbox, segmentation, area, iscrowd, score]
            properties:
              id: {$ref: "#/components/schemas/Id"}
              image_id: {$ref: "#/components/schemas/Id"}
              category_id: {$ref: "#/components/schemas/Id"}
              bbox:
                description: Left, top, width and height, in pixels.
                type: array
                items: {type: number}
              segmentation: {type: array, maxItems: 0, items: {}}
              area: {type: number}
              iscrowd: {const: 0}
              score: {$ref: "#/components/schemas/Share"}
    Detecting:
      type: object
      required: [results]
      additionalProperties: false
      properties:
        results:
          type: array
          items:
            anyOf:
              - $ref: "#/components/schemas/FrameResult"
              - $ref: "#/components/schemas/FailedResult"
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
      examples:
        - results:
            - input: 0
              id: 00001.jpg
              width: 1360
              height: 800
              detections:
                - box: [983, 388, 1025, 433]
                  label: roundabout
                  score: 0.97
                  candidates: [{label: roundabout, score: 0.97, pattern_id: 40}]
    FrameResult:
      description: What `detect` found in one frame.
      type: object
      required: [input, width, height, detections]
      additionalProperties: false
      properties:
        input: {$ref: "#/components/schemas/InputIndex"}
        id: {$ref: "#/components/schemas/InputId"}
        frame: {type: integer, minimum: 0, description: "Of a video, counting all of its frames."}
        time: {type: number, description: In seconds from the video's first frame.}
        width: {type: integer, minimum: 1, description: Of the upright frame.}
        height: {type: integer, minimum: 1}
        detections:
          description: The best comes first.
          type: array
          maxItems: 100
          items: {$ref: "#/components/schemas/Detection"}
        truncated: {const: true, description: The frame has more finds than the list may hold.}
    Detection:
      type: object
      required: [box, label, score, candidates]
      additionalProperties: false
      properties:
        box: {$ref: "#/components/schemas/Box"}
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: Null for something that looks like what was taught, but matches no label.
        score: {$ref: "#/components/schemas/Share"}
        pattern_id: {$ref: "#/components/schemas/OptionalId"}
        candidates: {type: array, items: {$ref: "#/components/schemas/Candidate"}}
    Survey:
      type: object
      required: [frame_count, unplaced_frame_count, signs, sources, route]
      additionalProperties: false
      properties:
        frame_count:
          $ref: "#/components/schemas/Count"
          description: The frames and photographs that were looked at.
        unplaced_frame_count:
          $ref: "#/components/schemas/Count"
          description: Those of them for which the camera's place is unknown.
        signs: {type: array, items: {$ref: "#/components/schemas/Sign"}}
        sources:
          description: The videos and photographs, in the order of taking.
          type: array
          items:
            type: object
            required: [name, width, height, frame_count, duration, fov]
            additionalProperties: false
            properties:
              name: {type: [string, "null"]}
              width: {type: integer, minimum: 1, description: Of the upright frame.}
              height: {type: integer, minimum: 1}
              frame_count: {$ref: "#/components/schemas/Count"}
              duration: {type: [number, "null"], description: In seconds; null for a photograph.}
              fov: {type: number, description: The field of view that was used.}
        route:
          description: The camera's way, as a list of points for each unbroken stretch.
          type: array
          items: {type: array, items: {$ref: "#/components/schemas/Coordinates"}}
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
    Sign:
      type: object
      required: [id, label, score, pattern_id, candidates, position, bearing, best, sightings]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: Null for a sure subject that matches no label.
        score: {$ref: "#/components/schemas/Share"}
        pattern_id: {$ref: "#/components/schemas/OptionalId"}
        candidates: {type: array, items: {$ref: "#/components/schemas/Candidate"}}
        position:
          description: The sign's own, in WGS 84.
          type: [object, "null"]
          required: [latitude, longitude, error]
          additionalProperties: false
          properties:
            latitude: {type: number, minimum: -90, maximum: 90}
            longitude: {type: number, minimum: -180, maximum: 180}
            error:
              description: The radius in metres that holds the truth about nine times in ten.
              type: number
              exclusiveMinimum: 0
        bearing:
          description: The direction of travel from which it was seen, clockwise from north.
          type: [integer, "null"]
          minimum: 0
          maximum: 359
        best: {$ref: "#/components/schemas/Sighting"}
        sightings: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Sighting"}}
        images:
          description: With `include=images`, crops that `train` takes as they are, the best first.
          type: array
          maxItems: 5
          items: {$ref: "#/components/schemas/Image"}
    Sighting:
      type: object
      required: [source, frame, time, box]
      additionalProperties: false
      properties:
        source: {type: [string, "null"]}
        frame:
          description: Among all of a video's frames, from 0. Null for a photograph, as is `time`.
          type: [integer, "null"]
        time: {type: [number, "null"], description: In seconds from the video's start.}
        box: {$ref: "#/components/schemas/Box"}
    Coordinates:
      description: Longitude, then latitude.
      type: array
      minItems: 2
      maxItems: 2
      items: {type: number, minimum: -180, maximum: 180}
    SurveyMap:
      description: RFC 7946. Its other members are the counts and reports of a `Survey`.
      type: object
      required: [type, features, frame_count, unplaced_frame_count]
      properties:
        type: {const: FeatureCollection}
        features:
          type: array
          items:
            type: object
            required: [type, geometry, properties]
            additionalProperties: false
            properties:
              type: {const: Feature}
              geometry:
                type: [object, "null"]
                required: [type, coordinates]
                properties:
                  type: {const: Point}
                  coordinates: {$ref: "#/components/schemas/Coordinates"}
              properties:
                description: As in a `Sign`, with the count of its sightings, and the best one's fields.
                type: object
                required: [id, label, score, error, bearing, sightings, source, frame, time,
                           x1, y1, x2, y2]
    Audit:
      type: object
      required: [suspects]
      additionalProperties: false
      properties:
        suspects:
          description: The stored examples whose labels are most in doubt, the most doubtful first.
          type: array
          items:
            type: object
            required: [id, label, suggested_label, score]
            additionalProperties: false
            properties:
              id: {$ref: "#/components/schemas/Id"}
              label: {$ref: "#/components/schemas/OptionalLabel"}
              suggested_label: {$ref: "#/components/schemas/Label"}
              score:
                $ref: "#/components/schemas/Share"
                description: Above 0.5, the suggested label fits the example better than its own.
    Clustering:
      type: object
      required: [results]
      additionalProperties: false
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/ClusterResult"}}
        passes:
          description: With `until`, how many times the inputs were presented.
          type: integer
          minimum: 1
        stable:
          description: With `until`, whether the last pass changed no prototype.
          type: boolean
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
      examples:
        - results: [{input: 0, label: null, score: 0.91, cluster: 2, created: false}]
    PatternResult:
      description: The answer of a `hopfield`, `hamming` or `photo` model.
      type: object
      required: [input, label, score, pattern_id, candidates]
      dependentRequired:
        overlap: [repetition, restored, converged, sweeps, settled_label]
      additionalProperties: false
      properties:
        input: {$ref: "#/components/schemas/InputIndex"}
        box: {$ref: "#/components/schemas/BoxIndex"}
        id: {$ref: "#/components/schemas/InputId"}
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: Null if the input is unknown. See `min_score`.
        score:
          $ref: "#/components/schemas/Share"
          description: >-
            How well the input supports the first candidate. On `hopfield` and `hamming` it is their
            correlation, clipped at 0.
        pattern_id:
          $ref: "#/components/schemas/OptionalId"
          description: The pattern that gave the label; null if the input is unknown.
        reason:
          description: Why the input is unknown, in words.
          type: string
        alignment:
          description: >-
            On `hopfield` and `hamming` models of pictures; null if the input was taken as it lay.
            It shows the pattern scaled about its centre, and then moved right and down, in the
            model's pixels. The scores are those of the input put back in place.
          type: [object, "null"]
          required: [shift, scale]
          additionalProperties: false
          properties:
            shift: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
            scale: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
        candidates:
          description: The best `top_k` distinct labels, even if the input is unknown.
          type: array
          items: {$ref: "#/components/schemas/Candidate"}
        overlap:
          $ref: "#/components/schemas/Overlap"
          description: >-
            On `hopfield`, the share of bits in which the settled state and the first candidate
            agree, less the share in which they differ.
        repetition:
          $ref: "#/components/schemas/Share"
          description: On `hopfield`, the share of the first candidate's ink that came back.
        restored:
          description: On `hopfield`, whether the settled state equals the first candidate.
          type: boolean
        converged:
          description: On `hopfield`, whether the last sweep changed nothing.
          type: boolean
        sweeps:
          description: On `hopfield`, the number of sweeps, the last included.
          type: integer
          minimum: 1
        settled_label:
          $ref: "#/components/schemas/Label"
          description: On `hopfield`, the label nearest to the settled state.
        bits: {$ref: "#/components/schemas/Bits"}
        image: {anyOf: [{$ref: "#/components/schemas/Image"}, {type: "null"}]}
        embedding:
          description: >-
            On `photo`, the input as a unit vector. The nearer the product of two is to 1, the more
            alike the model finds them.
          type: array
          minItems: 64
          maxItems: 64
          items: {type: number}
        fit:
          description: >-
            Names the fit that made the `embedding`. Only those of one fit can be compared. Any change
            to the examples leads to a new fit; a restart or a copy keeps it.
          type: string
          pattern: "^[0-9a-f]{16}$"
        group:
          $ref: "#/components/schemas/OptionalId"
          description: Only from `discover`. The group of an unknown input; null for the others.
        trace: {$ref: "#/components/schemas/PatternTrace"}
    Candidate:
      type: object
      required: [label, score, pattern_id]
      additionalProperties: false
      properties:
        label: {$ref: "#/components/schemas/Label"}
        score: {$ref: "#/components/schemas/Share"}
        pattern_id: {$ref: "#/components/schemas/Id"}
        distance:
          $ref: "#/components/schemas/Count"
          description: On `hopfield` and `hamming`, the differing bits. They set the order.
    PatternTrace:
      type: object
      required: [maxnet]
      additionalProperties: false
      properties:
        maxnet:
          description: The competition among the candidates, which the first always wins.
          type: object
          required: [epsilon, steps]
          additionalProperties: false
          properties:
            epsilon:
              $ref: "#/components/schemas/Share"
              description: How strongly the candidates inhibit each other.
            steps:
              description: The candidates' activations at the start, and after each step.
              type: array
              items: {type: array, items: {type: number, minimum: 0}}
        sweeps:
          description: On `hopfield`, the state after each sweep.
          type: array
          items: {$ref: "#/components/schemas/Sweep"}
    Sweep:
      type: object
      required: [sweep, flips, overlap, energy]
      additionalProperties: false
      properties:
        sweep: {type: integer, minimum: 1}
        flips: {$ref: "#/components/schemas/Count"}
        overlap: {$ref: "#/components/schemas/Overlap"}
        energy:
          description: Null under the projection rule, whose weights are not symmetric.
          type: [number, "null"]
        bits: {$ref: "#/components/schemas/Bits"}
        image: {$ref: "#/components/schemas/Image"}
    ClusterResult:
      description: The answer of an `art1` or `art2` model.
      type: object
      required: [input, label, score, cluster, created]
      additionalProperties: false
      properties:
        input: {$ref: "#/components/schemas/InputIndex"}
        box: {$ref: "#/components/schemas/BoxIndex"}
        id: {$ref: "#/components/schemas/InputId"}
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: The cluster's name, if it was given one.
        score:
          $ref: "#/components/schemas/Share"
          description: The match before learning; 1 for a new cluster; with no cluster, the best.
        cluster:
          $ref: "#/components/schemas/OptionalId"
          description: The cluster's id, or null with a `reason`.
        created:
          description: Whether this input began the cluster.
          type: boolean
        reason:
          description: No cluster matches well enough; in `cluster`, nor is there room for another.
          enum: [no_resonance, max_clusters]
        bits: {anyOf: [{$ref: "#/components/schemas/Bits"}, {type: "null"}]}
        vector: {anyOf: [{$ref: "#/components/schemas/Vector"}, {type: "null"}]}
        image: {anyOf: [{$ref: "#/components/schemas/Image"}, {type: "null"}]}
        trace: {$ref: "#/components/schemas/ClusterTrace"}
    ClusterTrace:
      type: object
      required: [bids, omitted_resets]
      additionalProperties: false
      properties:
        bids:
          description: The bids that were tried, the highest first.
          type: array
          items:
            type: object
            required: [cluster, bid, match, outcome]
            additionalProperties: false
            properties:
              cluster:
                $ref: "#/components/schemas/OptionalId"
                description: Null for the unused node, which begins a new cluster.
              bid: {type: number, minimum: 0}
              match: {type: number, minimum: 0}
              outcome: {enum: [reset, resonance, created]}
        omitted_resets:
          $ref: "#/components/schemas/Count"
          description: The resets after the first 1,000, which are not listed.
    FailedResult:
      description: An input or box that could not be read.
      type: object
      required: [input, error, code]
      additionalProperties: false
      properties:
        input: {$ref: "#/components/schemas/InputIndex"}
        box: {$ref: "#/components/schemas/BoxIndex"}
        id: {$ref: "#/components/schemas/InputId"}
        frame: {type: integer, minimum: 0}
        time: {type: number}
        error: {$ref: "#/components/schemas/ErrorMessage"}
        code: {$ref: "#/components/schemas/ErrorCode"}
        group: {description: Only from `discover`., type: "null"}

    Evaluation:
      description: A share is null where there is nothing to take it of.
      type: object
      required: [count, accuracy, unknown_rate, negative_count, negative_unknown_rate, confusions, labels]
      oneOf:
        - required: [top1_accuracy, precision, min_score, suggested_min_score]
        - required: [cluster_count, clusters_used, purity]
      additionalProperties: false
      properties:
        count:
          $ref: "#/components/schemas/Count"
          description: The inputs, boxes or noisy copies that were scored.
        accuracy:
          $ref: "#/components/schemas/OptionalShare"
          description: The share that got their own label or, if they are negative, were unknown.
        unknown_rate:
          $ref: "#/components/schemas/OptionalShare"
          description: The share that were unknown.
        negative_count:
          $ref: "#/components/schemas/Count"
          description: How many were negative.
        negative_unknown_rate:
          $ref: "#/components/schemas/OptionalShare"
          description: The share of the negative ones that were unknown.
        top1_accuracy:
          $ref: "#/components/schemas/OptionalShare"
          description: The share of the labelled ones whose first candidate is right, at any score.
        precision:
          $ref: "#/components/schemas/OptionalShare"
          description: The share of the labels given that were right.
        min_score:
          $ref: "#/components/schemas/Share"
          description: The threshold that applied; under `"auto"`, `hopfield` and `hamming` ask more.
        suggested_min_score:
          $ref: "#/components/schemas/OptionalShare"
          description: >-
            The threshold that names the most of these inputs at the wanted `precision`, which is
            the one in force if that does as well; null if none reaches it.
        mean_overlap:
          description: On `hopfield`, the mean overlap of the settled state with the true pattern.
          type: [number, "null"]
          minimum: -1
          maximum: 1
        restored_rate:
          $ref: "#/components/schemas/OptionalShare"
          description: On `hopfield`, the share that settled exactly on the true pattern.
        cluster_count:
          $ref: "#/components/schemas/Count"
          description: On `art1` and `art2`, the model's clusters.
        clusters_used:
          $ref: "#/components/schemas/Count"
          description: On `art1` and `art2`, the clusters that these inputs fell into.
        purity:
          $ref: "#/components/schemas/OptionalShare"
          description: >-
            On `art1` and `art2`, the share of the clustered inputs whose label is the commonest in
            their cluster.
        confusions:
          description: The 20 commonest mistakes, the commonest first.
          type: array
          items:
            type: object
            required: [label, predicted, count]
            additionalProperties: false
            properties:
              label:
                $ref: "#/components/schemas/OptionalLabel"
                description: The true label; null for negative inputs.
              predicted: {$ref: "#/components/schemas/Label"}
              count: {$ref: "#/components/schemas/Count"}
        labels:
          description: The figures for each true label.
          type: array
          items:
            type: object
            required: [label, count, accuracy, precision, unknown_rate]
            additionalProperties: false
            properties:
              label: {$ref: "#/components/schemas/Label"}
              count: {$ref: "#/components/schemas/Count"}
              accuracy: {$ref: "#/components/schemas/Share"}
              precision: {$ref: "#/components/schemas/OptionalShare"}
              unknown_rate: {$ref: "#/components/schemas/Share"}
        mistakes:
          description: With `include=mistakes`, each input or box that got a wrong label or none.
          type: array
          items: {$ref: "#/components/schemas/Mistake"}
        detection:
          description: With annotated frames, how well `detect` does, at an intersection over union of 0.5.
          type: object
          required: [precision, recall, map50, false_per_frame]
          additionalProperties: false
          properties:
            precision: {$ref: "#/components/schemas/OptionalShare"}
            recall: {$ref: "#/components/schemas/OptionalShare"}
            map50:
              $ref: "#/components/schemas/OptionalShare"
              description: The mean of the labels' average precisions.
            false_per_frame: {type: number, minimum: 0}
            frame_count: {type: integer, minimum: 1}
            min_score:
              $ref: "#/components/schemas/Share"
              description: From which a detection counts, in all but `map50`.
        skipped: {$ref: "#/components/schemas/Skipped"}
        left_out: {$ref: "#/components/schemas/LeftOut"}
        assumed: {$ref: "#/components/schemas/Assumed"}
        split: {$ref: "#/components/schemas/Split"}
    Mistake:
      type: object
      required: [input, expected, label, score, pattern_id]
      additionalProperties: false
      properties:
        input: {$ref: "#/components/schemas/InputIndex"}
        id: {anyOf: [{$ref: "#/components/schemas/InputId"}, {type: "null"}]}
        box: {anyOf: [{$ref: "#/components/schemas/Box"}, {$ref: "#/components/schemas/BoxIndex"}, {type: "null"}]}
        expected:
          $ref: "#/components/schemas/OptionalLabel"
          description: The true label; null for a negative input or a false find.
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: The label that it got; null if it was unknown or missed.
        score: {$ref: "#/components/schemas/OptionalShare"}
        pattern_id:
          $ref: "#/components/schemas/OptionalId"
          description: The example that misled it.
        task:
          description: Only on a miss or a false find in a whole frame. A miss has a score of 0.
          const: detect

    Pattern:
      type: object
      required: [id, label]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: Null for a negative example.
        created:
          description: Only from `train`. False if the pattern was stored before.
          type: boolean
        source:
          description: The `id` of the input that it came from, which for a file is its name or path.
          type: [string, number, "null"]
        box:
          $ref: "#/components/schemas/Box"
          description: The part of that input which it shows, if not the whole.
        batch:
          description: Null if it was taught before version 0.2.0.
          anyOf: [{$ref: "#/components/schemas/Batch"}, {type: "null"}]
        drawing:
          description: Only for `photo`. Whether it is a drawing, kept with its outline.
          type: boolean
        taught_at:
          description: When its batch was taught; null if that was before version 0.2.0.
          anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]
        bits: {$ref: "#/components/schemas/Bits"}
        image: {$ref: "#/components/schemas/Image"}
      examples:
        - {id: 1, label: left, bits: "1100"}
    PatternPage:
      type: object
      required: [patterns, next_cursor]
      additionalProperties: false
      properties:
        patterns: {type: array, items: {$ref: "#/components/schemas/Pattern"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    Frame:
      type: object
      required: [id, source, batch, taught_at, width, height, background, objects]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        source:
          description: The `id` of the input that it came from.
          type: [string, number, "null"]
        batch: {$ref: "#/components/schemas/Batch"}
        taught_at: {$ref: "#/components/schemas/Time"}
        width: {type: integer, minimum: 1}
        height: {type: integer, minimum: 1}
        background:
          description: Whether it was taught with `?background=true`, and so may show unmarked subjects.
          type: boolean
        objects:
          type: array
          items:
            type: object
            required: [box, label, pattern_id]
            additionalProperties: false
            properties:
              box: {$ref: "#/components/schemas/Box"}
              label: {$ref: "#/components/schemas/OptionalLabel"}
              pattern_id:
                $ref: "#/components/schemas/OptionalId"
                description: Its example; null for a region to ignore.
        image:
          description: A JPEG, in base64.
          type: [string, "null"]
    FramePage:
      type: object
      required: [frames, next_cursor]
      additionalProperties: false
      properties:
        frames:
          type: array
          items: {$ref: "#/components/schemas/Frame"}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    BatchPage:
      type: object
      required: [batches, next_cursor]
      additionalProperties: false
      properties:
        batches:
          type: array
          items:
            type: object
            required: [batch, count, relabelled, taught_at]
            additionalProperties: false
            properties:
              batch: {$ref: "#/components/schemas/Batch"}
              count:
                $ref: "#/components/schemas/Count"
                description: The stored patterns whose earliest batch it is.
              frame_count:
                $ref: "#/components/schemas/Count"
                description: The stored frames whose earliest batch it is.
              relabelled:
                $ref: "#/components/schemas/Count"
                description: How many stored examples it gave another label when it was taught.
              taught_at:
                description: Null if it was taught before version 0.2.0.
                anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    Cluster:
      type: object
      required: [id, label, count]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        label:
          $ref: "#/components/schemas/OptionalLabel"
          description: Null until the cluster is named.
        count:
          description: The inputs that it has learned from.
          type: integer
          minimum: 1
        bits: {$ref: "#/components/schemas/Bits"}
        vector: {$ref: "#/components/schemas/Vector"}
        image: {$ref: "#/components/schemas/Image"}
      examples:
        - {id: 0, label: null, count: 2, bits: "1000"}
    ClusterPage:
      type: object
      required: [clusters, next_cursor]
      additionalProperties: false
      properties:
        clusters: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    LabelPage:
      type: object
      required: [labels, next_cursor, unlabelled]
      additionalProperties: false
      properties:
        labels:
          type: array
          items:
            type: object
            required: [label, count, first_id, pattern_id]
            additionalProperties: false
            properties:
              label: {$ref: "#/components/schemas/Label"}
              count: {type: integer, minimum: 1}
              first_id: {$ref: "#/components/schemas/Id"}
              pattern_id:
                $ref: "#/components/schemas/Id"
                description: >-
                  What to show as its icon. Its first drawing, or else its most typical crop, its
                  largest cluster or its first pattern.
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        unlabelled:
          $ref: "#/components/schemas/Count"
          description: The negative examples, or the clusters that have no name.

    Job:
      type: object
      required: [id, status, method, path, request_id, duration_seconds, progress]
      additionalProperties: false
      properties:
        id: {type: string}
        method: {type: string, description: Of the request that started it.}
        path: {type: string, description: "Of that request, without its query."}
        request_id: {type: string, description: That request's `X-Request-Id`.}
        duration_seconds: {type: number, description: How long it has waited and run.}
        status: {enum: [queued, running, done, failed, cancelled]}
        progress:
          description: How far the current stage is, in a unit of its own.
          type: object
          required: [stage, done, total]
          additionalProperties: false
          properties:
            stage: {type: string, description: "Such as `reading` or `fitting`."}
            done: {$ref: "#/components/schemas/Count"}
            total: {$ref: "#/components/schemas/Count"}
        http_status:
          description: Once it has ended, the status that the request would have had.
          type: integer
        result:
          description: Once it is done, the reply that the request would have had, if that is JSON.
          anyOf:
            - $ref: "#/components/schemas/Training"
            - $ref: "#/components/schemas/Recall"
            - $ref: "#/components/schemas/Evaluation"
            - $ref: "#/components/schemas/Detecting"
            - $ref: "#/components/schemas/Survey"
            - $ref: "#/components/schemas/Discovery"
            - $ref: "#/components/schemas/Audit"
            - $ref: "#/components/schemas/Forgetting"
            - $ref: "#/components/schemas/Relabelling"
            - $ref: "#/components/schemas/Model"
        error: {$ref: "#/components/schemas/ErrorMessage"}
        code: {$ref: "#/components/schemas/ErrorCode"}
        damaged: {$ref: "#/components/schemas/Error/properties/damaged"}
      examples:
        - id: 3f9c1b7e5a204d68c0e1f2a3b4c5d6e7
          status: running
          method: POST
          path: /v1/models/signs/train
          request_id: 8c41d07e93b2a65f
          duration_seconds: 2.417
          progress: {stage: reading, done: 5242880, total: 20971520}
    JobList:
      type: object
      required: [jobs]
      additionalProperties: false
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}

    V2TensorForm:
      type: object
      required: [name, datatype, shape]
      additionalProperties: false
      properties:
        name: {enum: [image, pixels, boxes, label, score, cluster, box, frame, error]}
        datatype: {enum: [BYTES, UINT8, FP32, INT64]}
        shape:
          description: -1 stands for any size.
          type: array
          items: {type: integer, minimum: -1}
    V2TensorConfig:
      type: object
      required: [name, data_type, dims]
      additionalProperties: false
      properties:
        name: {type: string}
        data_type: {enum: [TYPE_STRING, TYPE_UINT8, TYPE_FP32, TYPE_INT64]}
        dims: {type: array, items: {type: integer, minimum: -1}}
        optional: {const: true, description: On each input.}
    V2Request:
      type: object
      required: [inputs]
      additionalProperties: false
      properties:
        id: {type: string, description: The reply echoes it.}
        model_name: {type: string, description: KServe's client sends it. The path decides.}
        model_version: {type: string, description: The path decides.}
        parameters:
          type: object
          properties:
            min_score: {$ref: "#/components/schemas/Share"}
            channel_order: {$ref: "#/components/schemas/V2ChannelOrder"}
            min_size: {type: number, description: "In detection, as on `detect`."}
            max_size: {type: number, description: "In detection, as on `detect`."}
            binary_data_output: {type: boolean, description: Sends every output in binary.}
        inputs:
          description: >-
            Either `image` (`BYTES` [n], picture files) or `pixels` (`UINT8` [n, height, width,
            channels], with 1, 3 or 4 channels); and, for one frame, optional `boxes` (`FP32` [m, 4]).
          type: array
          items:
            type: object
            required: [name, datatype, shape]
            additionalProperties: false
            properties:
              name: {enum: [image, pixels, boxes]}
              datatype: {type: string}
              shape: {type: array, items: {$ref: "#/components/schemas/Count"}}
              data:
                description: The elements, flat or nested; a picture file is in base64.
                type: array
              parameters:
                type: object
                properties:
                  binary_data_size:
                    $ref: "#/components/schemas/Count"
                    description: In place of `data`, the length of the tensor's bytes.
                  channel_order: {$ref: "#/components/schemas/V2ChannelOrder"}
        outputs:
          description: The outputs that are wanted; by default, all but `box` and `frame`.
          type: array
          items:
            type: object
            required: [name]
            additionalProperties: false
            properties:
              name: {$ref: "#/components/schemas/V2OutputName"}
              parameters:
                type: object
                properties:
                  binary_data: {type: boolean}
      examples:
        - inputs: [{name: pixels, datatype: UINT8, shape: [1, 2, 2, 1], data: [0, 255, 255, 0]}]
    V2ChannelOrder:
      description: The order of the colours in `pixels`; OpenCV's is `bgr`.
      enum: [rgb, bgr]
      default: rgb
    V2OutputName:
      description: >-
        `label` is empty for unknown. `cluster` is for `art1` and `art2`, and is -1 for none. `error`
        comes unasked only if a row has failed. `box` ([rows, 4]) and `frame` (the index of the
        row's picture) are for `photo`, and come only on request.
      enum: [label, score, cluster, box, frame, error]
    V2Reply:
      type: object
      required: [model_name, model_version, outputs]
      additionalProperties: false
      properties:
        model_name: {$ref: "#/components/schemas/Name"}
        model_version: {const: "1"}
        id: {type: string}
        parameters:
          type: object
          additionalProperties: false
          properties:
            failure_count: {type: integer, minimum: 1, description: The rows that have failed.}
        outputs:
          type: array
          items:
            type: object
            required: [name, datatype, shape]
            additionalProperties: false
            properties:
              name: {$ref: "#/components/schemas/V2OutputName"}
              datatype: {enum: [BYTES, FP32, INT64]}
              shape: {type: array, items: {$ref: "#/components/schemas/Count"}, maxItems: 2}
              data: {type: array, items: {type: [string, number]}}
              parameters:
                type: object
                additionalProperties: false
                properties:
                  binary_data_size: {$ref: "#/components/schemas/Count"}
      examples:
        - model_name: signs
          model_version: "1"
          outputs:
            - {name: label, datatype: BYTES, shape: [1], data: [stop]}
            - {name: score, datatype: FP32, shape: [1], data: [0.37]}

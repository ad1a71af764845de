"""The rival in serving_http: a scikit-learn pipeline behind a Django view with no middleware, key or limit.

python -m benchmarks.serving_bare_view TRAIN.csv PORT PROCESSES THREADS
"""

import sys
from functools import partial

import orjson
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path
from granian import Granian
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.training_sets import column, read_rows, words_and_grams
from training.learn.text import TOKEN


def fit(file):
    rows = read_rows(file)
    # Any linear classifier predicts at the same speed; this one is the quickest to fit.
    classifier = SGDClassifier(loss="log_loss", max_iter=3, tol=None)
    pipeline = make_pipeline(words_and_grams(token_pattern=TOKEN.pattern), classifier)
    pipeline.fit(column(rows, "text"), column(rows, "label"))
    # Its best case: with weights in the default order, every call copies them all.
    classifier.coef_ = classifier.coef_.copy(order="F")
    return pipeline


def application(file):
    pipeline = fit(file)
    names = pipeline.classes_.tolist()

    def predict(request):
        chances = pipeline.predict_proba(orjson.loads(request.body)["texts"])
        predictions = [
            {"labels": [names[best]], "probabilities": dict(zip(names, row, strict=True))}
            for best, row in zip(chances.argmax(axis=1).tolist(), chances.tolist(), strict=True)
        ]
        return HttpResponse(orjson.dumps({"predictions": predictions}), content_type="application/json")

    routes = (path("predict/", predict), path("healthz", lambda request: HttpResponse()))
    settings.configure(ROOT_URLCONF=routes, ALLOWED_HOSTS=["127.0.0.1"])
    return get_wsgi_application()


def main(file, port, processes, threads):
    server = Granian(
        "bare",
        port=int(port),
        interface="wsgi",
        workers=int(processes),
        blocking_threads=int(threads),
        log_level="error",
    )
    server.serve(target_loader=partial(application, file), wrap_loader=False)


if __name__ == "__main__":
    main(*sys.argv[1:])

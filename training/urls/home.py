from django.urls import path

from training.views.home import home

pages = [path("", home, name="project")]

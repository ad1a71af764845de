from annotation.urls import mount
from training.urls import home, runs, serving

urlpatterns = mount(serving, runs, home)

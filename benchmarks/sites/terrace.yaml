# EPFL CVLab's terrace, from the corpus folder beside this repository.
name: Terrace
floors:
  - id: terrace
    width_m: 12
    height_m: 14
    bottom_left_m: [-2, -12]
cameras:
  - id: c0
    source: ../../../shared/corpus/multiview/terrace/c0.mp4
    calibration:
      floor: terrace
      picture_px: [360, 288]
      files: [../../../shared/corpus/multiview/terrace/c0-homography.txt]
      unit_m: 0.025
  - id: c1
    source: ../../../shared/corpus/multiview/terrace/c1.mp4
    calibration:
      floor: terrace
      picture_px: [360, 288]
      files: [../../../shared/corpus/multiview/terrace/c1-homography.txt]
      unit_m: 0.025

apiVersion: v2
name: floorwatch
description: Watches cameras and warns when someone falls, collapses or lies still.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"

<?xml version="1.0" encoding="UTF-8"?>
<quests>
  <quest catches="1">
    <title>First bite</title>
    <stamp image="res://gfx/stamps/anchor.png"/>
  </quest>
  <quest catches="5">
    <title>Fish &amp; chips</title>
    <stamp image="res://gfx/stamps/wheel.png"/>
  </quest>
  <quest catches="12">
    <title>Supper for the keeper</title>
    <stamp image="res://gfx/stamps/lighthouse.png"/>
  </quest>
  <quest catches="30">
    <title>Terror of the bay</title>
    <stamp image="res://gfx/stamps/kraken.png"/>
    <fanfare>res://snd/jingles/legend.wav</fanfare>
  </quest>
</quests>
